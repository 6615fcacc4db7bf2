// Where the bands' labels go, and how large they are.

import { highest } from "./format.js";

const SIZES = [24, 20, 17, 15, 13, 12, 11, 10];
const LINE_HEIGHT = 1.1;
// The share of a label's length that must lie inside its band. A tall, narrow peak needs a name most of all.
const FITS = [{ inside: 1, worth: 1 }, { inside: 0.55, worth: 0.6 }];
const ruler = document.createElement("canvas").getContext("2d");

/** A label for each band that has room, the thickest band first: its lines, their size, and its centre. */
export function labelsOf(bands, width) {
  ruler.font = `600 100px ${getComputedStyle(document.body).fontFamily}`;
  const measured = bands.map((band) => [band, highest(band.top.map((level, index) => band.bottom[index] - level))]);
  const labels = [];
  for (const [band, thickest] of measured.sort((one, other) => other[1] - one[1])) {
    for (const form of formsOf(band.subject.label, thickest)) {
      const place = roomiest(band, thickest, form, width, labels);
      if (!place) continue;
      labels.push({ ...form, ...place, subject: band.subject });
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
    const told = (lines.join("").length / label.length) ** 0.45 * 0.94 ** lines.length;
    return SIZES.flatMap((size) => {
      const box = { width: length * size + 6, height: size * (LINE_HEIGHT * lines.length - 0.1) };
      return FITS.map(({ inside, worth }) => ({ lines, size, inside, ...box, worth: worth * told * size }));
    });
  });
  const fitting = forms.filter((form) => form.height * (form.inside < 1 ? 1.6 : 1) <= thickest);
  return fitting.sort((one, other) => other.worth - one.worth);
}

/** Where the topic is busy, the free place with the most room, with a liking for the middle of the chart. */
function roomiest({ top, bottom }, thickest, form, width, taken) {
  const step = width / (top.length - 1);
  const [margin, reach] = [1, form.inside].map((share) => Math.ceil((share * form.width) / 2 / step));
  const needed = form.height * (form.inside < 1 ? 1.15 : 1);
  let [best, most] = [null, 0];
  for (let centre = margin; centre < top.length - margin; centre++) {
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
      2 * Math.abs(other.x - x) < other.width + form.width && 2 * Math.abs(other.y - y) < other.height + form.height;
    if (worth > most && !taken.some(meets)) [best, most] = [{ x, y }, worth];
  }
  return best;
}
