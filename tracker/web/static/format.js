// Numbers, times and colours as people read them. Times are UTC, as in the events.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const highest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const whole = (value) => wholeNumbers.format(Math.max(value, 0));
export const rough = (value) => (value >= 10 ? whole(value) : `${+value.toPrecision(2)}`);
export const counted = (value, noun) => `${whole(value)} ${noun}${Math.round(value) === 1 ? "" : "s"}`;
export const percent = (share) => (share > 0 && share < 0.001 ? "under 0.1%" : `${rough(100 * share)}%`);

export function dayOf(time, withYear = true) {
  const date = new Date(time);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}${withYear ? ` ${date.getUTCFullYear()}` : ""}`;
}

export function monthOf(time) {
  const date = new Date(time);
  return date.getUTCMonth() ? MONTHS[date.getUTCMonth()] : `${date.getUTCFullYear()}`;
}

export const clockOf = (time, withSeconds = false) => new Date(time).toISOString().slice(-13, withSeconds ? -5 : -8);
export const momentOf = (time, withYear = true) => `${dayOf(time, withYear)}, ${clockOf(time)}`;

export function lengthOfTime(span) {
  if (span >= 2 * DAY) return counted(span / DAY, "day");
  if (span >= 2 * HOUR) return counted(span / HOUR, "hour");
  return span >= 2 * MINUTE ? counted(span / MINUTE, "minute") : counted(span / SECOND, "second");
}

// Spaced by eye: equal steps would give too many blues. Each is far from the one before it.
const HUES = [255, 45, 160, 335, 95, 225, 18, 138, 310, 70, 190, 358, 285];

/** A topic's colour follows from its id alone. */
export const hueOf = (id) => HUES[id % HUES.length];
export const colourOf = (id) => `--hue: ${hueOf(id)}; --shade: ${(id % 3) - 1};`;
