const { localeOf } = shim("locales");
const symbols = { USD: "$", EUR: "€", GBP: "£", JPY: "¥", INR: "₹" };
const units = {
  kilobyte: "kB",
  megabyte: "MB",
  gigabyte: "GB",
  terabyte: "TB",
  millisecond: "ms",
  second: "sec",
  minute: "min",
  hour: "hr",
};

// Rounds the decimal that the number is written as, so that 1.005 gives 1.01.
function rounded(number, digits) {
  const [mantissa, exponent] = number.toExponential().split("e");
  return (
    Number(`${Math.round(Number(`${mantissa}e${Number(exponent) + digits}`))}e${-digits}`) || (number < 1 ? 0 : number)
  );
}

function toLocaleString(value, locales, options = {}) {
  if (!Number.isFinite(Number(value))) return String(Number(value)).replace("Infinity", "∞");
  const { name, marks } = localeOf(locales);
  const swedish = name === "sv-SE";
  const currency = options.currency?.toUpperCase();
  const { style, notation, useGrouping = true, minimumIntegerDigits = 1, maximumSignificantDigits } = options;
  let number = Math.abs(value) * (style === "percent" ? 100 : 1);
  let suffix = "";
  if (notation === "compact") for (const next of "KMBT") if (number >= 999.5) [number, suffix] = [number / 1000, next];

  const cents = style === "currency" && currency !== "JPY" && notation !== "compact" ? 2 : 0;
  const usual = notation === "compact" ? Number(number < 10) : style === "currency" || style === "percent" ? cents : 3;
  const least = options.minimumFractionDigits ?? Math.min(cents, options.maximumFractionDigits ?? cents);
  const most = maximumSignificantDigits ? 20 : (options.maximumFractionDigits ?? Math.max(least, usual));
  number = maximumSignificantDigits ? Number(number.toPrecision(maximumSignificantDigits)) : rounded(number, most);
  const written = !String(number).includes("e")
    ? String(number)
    : number > 1
      ? String(BigInt(number))
      : number.toFixed(most).replace(/0+$/, "");
  const [digits, decimals = ""] = written.split(".");

  let whole = digits.padStart(minimumIntegerDigits, "0");
  for (let at = whole.length - 3; useGrouping && at > 0; at -= 3)
    whole = whole.slice(0, at) + marks[0] + whole.slice(at);
  const fraction = decimals.padEnd(least, "0");
  let text = whole + (fraction && marks[1] + fraction) + suffix;
  if (style === "percent") text += swedish ? "\u00a0%" : "%";
  if (style === "currency") {
    const symbol = currency === "USD" && name !== "en-US" ? "US$" : symbols[currency];
    text = swedish ? `${text}\u00a0${symbol ?? currency.replace("SEK", "kr")}` : (symbol ?? `${currency}\u00a0`) + text;
  }
  if (style === "unit") text += ` ${units[options.unit] ?? options.unit}`;
  const { signDisplay } = options;
  if (signDisplay === "never" || (number === 0 && ["exceptZero", "negative"].includes(signDisplay))) return text;
  if (value < 0) return (swedish ? "−" : "-") + text;
  return signDisplay === "always" || signDisplay === "exceptZero" ? `+${text}` : text;
}

function compare(a, b, { numeric, sensitivity } = {}) {
  const key = (text) => {
    if (numeric) text = text.replace(/\d+/g, (digits) => digits.padStart(30, "0"));
    if (sensitivity === "base" || sensitivity === "case") text = text.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
    return sensitivity === "base" || sensitivity === "accent" ? text.toLowerCase() : text;
  };
  return key(a).localeCompare(key(b));
}

function NumberFormat(locales, options) {
  return {
    format: (value) => toLocaleString(value, locales, options),
    resolvedOptions: () => ({ ...options, locale: localeOf(locales).name }),
  };
}

function Collator(_locales, options) {
  return { compare: (a, b) => compare(String(a), String(b), options) };
}

return { toLocaleString, compare, NumberFormat, Collator };
