package wire

import (
	"net/netip"
	"net/url"
	"strings"

	"sidepocket/backend/base/fault"
)

// ParseAddress reads a server's address as people type it, and returns it with a scheme and no trailing slash.
// An error does not repeat the text, which may be a key pasted into the wrong field.
func ParseAddress(text string) (string, error) {
	text = strings.Trim(text, " \t\r\n\"'<>")
	hasScheme := strings.Contains(text, "://")
	if !hasScheme {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return "", fault.New(fault.Invalid, "The server's address is not a web address.").Fix("Write it like localhost:1234 or https://example.com/v1.")
	}
	if address.User != nil || address.RawQuery != "" {
		return "", fault.New(fault.Invalid, "The server's address has a password or a query in it.").Fix("Leave that out, and give the key by itself.")
	}
	if !hasScheme && address.Port() != "443" && Nearby(text) {
		address.Scheme = "http"
	}
	address.Fragment, address.ForceQuery = "", false
	return strings.TrimRight(address.String(), "/"), nil
}

// Local reports whether an address is on this computer.
func Local(address string) bool {
	host := hostname(address)
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && (ip.IsLoopback() || ip.IsUnspecified()))
}

// Nearby reports whether an address is on this computer or its private network, where servers seldom have a certificate.
func Nearby(address string) bool {
	host := hostname(address)
	if ip, err := netip.ParseAddr(host); err == nil {
		return Local(address) || ip.IsPrivate() || netip.MustParsePrefix("100.64.0.0/10").Contains(ip)
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".lan")
}

func hostname(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}
