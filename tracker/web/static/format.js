// Numbers, times and colours as people read them. Times are UTC, as in the events.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const highest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
/** How far a count is above what is usual: its Poisson deviance, or 0. */
export const excess = (count, usual) => (count > usual && usual > 0 ? count * Math.log(count / usual) - count + usual : 0);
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
  const units = [[DAY, "day"], [HOUR, "hour"], [MINUTE, "minute"]];
  const [unit, name] = units.find(([each]) => span === each || span >= 2 * each) ?? [SECOND, "second"];
  return counted(span / unit, name);
}

// OKLCH, all light enough for dark lettering. Each is far from the one or two before it.
const PALETTE = [
  [0.84, 0.07, 290], [0.71, 0.12, 250], [0.78, 0.14, 62], [0.74, 0.1, 188], [0.73, 0.125, 25], [0.88, 0.12, 94],
  [0.72, 0.11, 302], [0.74, 0.13, 146], [0.85, 0.07, 230], [0.78, 0.1, 80], [0.84, 0.08, 358], [0.86, 0.12, 125],
  [0.73, 0.09, 272], [0.85, 0.08, 48], [0.87, 0.08, 172], [0.73, 0.13, 350], [0.78, 0.1, 212],
];

// A subject's `paint` is any whole number. A topic's is its id.
const paintOf = (paint) => PALETTE[paint % PALETTE.length];

export function colourOf(paint) {
  const [lightness, chroma, hue] = paintOf(paint);
  return `--lightness: ${lightness}; --chroma: ${chroma}; --hue: ${hue};`;
}

export function lookAlike(one, other) {
  const [[lightness, , hue], [otherLightness, , otherHue]] = [one, other].map(paintOf);
  return Math.abs(lightness - otherLightness) < 0.07 && Math.abs(((hue - otherHue + 540) % 360) - 180) < 50;
}
