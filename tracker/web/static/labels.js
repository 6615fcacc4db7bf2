// Where the bands' labels go, and how large they are.

import { highest } from "./format.js";

const SIZES = [22, 19, 17, 15, 13, 12, 11, 10];
const LINE_HEIGHT = 1.1;
// `inside` is the share of a label's width that must lie inside its band. A tall, narrow peak needs a name most of all.
const FITS = [
  { inside: 1, headroom: 1, worth: 1 },
  { inside: 0.55, headroom: 1.6, worth: 0.58 },
  { inside: 0.4, headroom: 1.1, worth: 0.36, upright: true },
];
const OVERHANG = 14; // pixels, at most, at each end
const NAMED_AGAIN = 200; // pixels, at least, between a band's labels
const ruler = document.createElement("canvas").getContext("2d");

/** The stretches in which a band is busy. A story that comes back is named again. */
function lobesOf(band) {
  const thickness = band.top.map((level, index) => band.bottom[index] - level);
  const [lobes, neck] = [[], highest(thickness) / 8];
  thickness.forEach((here, index) => {
    if (here <= neck) return;
    if (lobes.at(-1)?.last !== index - 1) lobes.push({ band, first: index, thickest: 0 });
    Object.assign(lobes.at(-1), { last: index, thickest: Math.max(lobes.at(-1).thickest, here) });
  });
  return lobes.filter(({ thickest }) => thickest > 4 * neck);
}

/** A label for each lobe that has room, the thickest first: its lines, their size, and its centre. */
export function labelsOf(bands, width) {
  ruler.font = `600 100px ${getComputedStyle(document.body).fontFamily}`;
  const labels = [];
  for (const lobe of bands.flatMap(lobesOf).sort((one, other) => other.thickest - one.thickest)) {
    const { subject } = lobe.band;
    for (const form of formsOf(subject.label, lobe.thickest)) {
      const place = roomiest(lobe, form, width, labels);
      if (!place) continue;
      labels.push({ ...form, ...place, subject });
      break;
    }
  }
  return labels;
}

export const lineOffset = ({ lines, size }, index) => (index - (lines.length - 1) / 2) * LINE_HEIGHT * size;

/** The ways to write a label, best first: on one line or several, whole or its first words. */
function formsOf(label, thickest) {
  const parts = label.split(", ");
  const wordings = [[label], parts, [parts.slice(0, 2).join(", ")], parts.slice(0, 2), [parts[0]], parts[0].split(" ")];
  const distinct = new Map(wordings.map((lines) => [lines.join("\n"), lines]));
  const forms = [...distinct.values()].flatMap((lines) => {
    const length = highest(lines.map((line) => ruler.measureText(line).width / 100));
    const told = (lines.join("").length / label.length) ** 0.5 * 0.96 ** lines.length;
    return SIZES.flatMap((size) => {
      const [along, across] = [length * size + 6, size * (LINE_HEIGHT * lines.length - 0.1)];
      return FITS.map((fit) => {
        const [width, height] = fit.upright ? [across, along] : [along, across];
        return { ...fit, lines, size, width, height, worth: fit.worth * told * size ** 0.7 };
      });
    });
  });
  const fitting = forms.filter((form) => form.height * form.headroom <= thickest);
  return fitting.sort((one, other) => other.worth - one.worth);
}

/** Where the topic is busy, the free place with the most room, with a liking for the middle of the chart. */
function roomiest({ band: { top, bottom, subject }, first, last, thickest }, form, width, taken) {
  const step = width / (top.length - 1);
  const within = Math.max(form.inside * form.width, form.width - 2 * OVERHANG);
  const [margin, reach] = [form.width, within].map((length) => Math.ceil(length / 2 / step));
  const needed = form.height * Math.min(form.headroom, 1.15);
  let [best, most] = [null, 0];
  for (let centre = Math.max(margin, first); centre < Math.min(top.length - margin, last + 1); centre++) {
    if (bottom[centre] - top[centre] < 0.6 * thickest) continue;
    let ceiling = Math.max(top[centre - reach], top[centre + reach]);
    let floor = Math.min(bottom[centre - reach], bottom[centre + reach]);
    for (let index = centre - reach; index <= centre + reach && floor - ceiling >= needed; index++) {
      ceiling = Math.max(ceiling, top[index]);
      floor = Math.min(floor, bottom[index]);
    }
    if (floor - ceiling < needed) continue;
    const [x, y] = [centre * step, (floor + ceiling) / 2];
    const worth = (floor - ceiling) * (1 - 0.3 * ((2 * x) / width - 1) ** 4);
    const meets = (other) =>
      other.subject === subject
        ? Math.abs(other.x - x) < NAMED_AGAIN
        : 2 * Math.abs(other.x - x) < other.width + form.width && 2 * Math.abs(other.y - y) < other.height + form.height;
    if (worth > most && !taken.some(meets)) [best, most] = [{ x, y }, worth];
  }
  return best;
}
