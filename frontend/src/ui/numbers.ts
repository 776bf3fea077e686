/** A whole number as people write it: 128000, 128,000, 128.000 or 128 000. Anything else is undefined. */
export function readWhole(typed: string): number | undefined {
  const text = typed.trim();
  return /^(\d{1,15}|[1-9]\d{0,2}([,. ])\d{3}(\2\d{3}){0,3})$/.test(text) ? Number(text.replace(/\D/g, "")) : undefined;
}

/** A number with a point or a comma before its fraction. 1,250 may be that or a thousand, so it is undefined too. */
export function readDecimal(typed: string): number | undefined {
  const text = typed.trim();
  return /^-?\d*[.,]?\d+$/.test(text) && !/^-?[1-9]\d*,\d{3}$/.test(text) ? Number(text.replace(",", ".")) : undefined;
}
