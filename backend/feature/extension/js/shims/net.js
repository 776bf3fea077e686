const isIP = (text) => native.ipVersion(String(text));

return { isIP, isIPv4: (text) => isIP(text) === 4, isIPv6: (text) => isIP(text) === 6 };
