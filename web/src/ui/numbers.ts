// Numbers as people read them.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function withMinus(text: string): string {
  return text.replace(/^-/, "−");
}

export function count(value: number): string {
  return withMinus(WHOLE.format(value));
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** To three significant digits, or whole. */
export function short(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e9 || (size < 1e-4 && size > 0)) return withMinus(value.toExponential(1));
  return size >= 1000 ? count(value) : withMinus(String(Number(value.toPrecision(3))));
}

/** As `12.5K`, where room is scarce. */
export function compact(value: number): string {
  return Math.abs(value) >= 10_000 ? withMinus(COMPACT.format(value)) : short(value);
}

/** To the decimals that suit numbers of up to `largest`, so that they line up. */
export function aligned(value: number, largest: number, digits: number): string {
  if (largest >= 10_000) return compact(value);
  const decimals = Math.max(0, digits - Math.max(1, Math.floor(Math.log10(largest)) + 1));
  return withMinus(value.toFixed(decimals).replace(/^-(?=[0.]+$)/, ""));
}
