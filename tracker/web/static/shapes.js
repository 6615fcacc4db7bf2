// The geometry of the charts: smoothing, stacking, outlines and room for labels.

import { highest, hueOf, sum } from "./format.js";

/** A Gaussian blur that keeps the level at both ends. */
export function smoothed(values, sigma) {
  const reach = Math.ceil(3 * sigma);
  const weights = Float64Array.from({ length: reach + 1 }, (_, step) => Math.exp(-0.5 * (step / sigma) ** 2));
  return values.map((_, centre) => {
    let total = 0;
    let weight = 0;
    for (let index = Math.max(centre - reach, 0); index <= centre + reach && index < values.length; index++) {
      total += values[index] * weights[Math.abs(index - centre)];
      weight += weights[Math.abs(index - centre)];
    }
    return total / weight;
  });
}

/**
 * Give each band a `top` and a `bottom` in pixels, and return the pixels per text.
 * Old topics lie inside and new ones outside, on the baseline of least wiggle (Byron and Wattenberg, 2008).
 */
export function stack(bands, from, to) {
  // The side follows from the id, so that a band stays where it is while others come and go.
  const side = (band) => (band.topic.id % 2 ? band.topic.id : -band.topic.id);
  bands.sort((one, other) => side(one) - side(other));
  // Neighbours of like colour would read as one band.
  const alike = (one, other) => Math.abs(((hueOf(one.topic.id) - hueOf(other.topic.id) + 540) % 360) - 180) < 36;
  for (let index = 1; index < bands.length; index++) {
    const unlike = bands.slice(index, index + 3).findIndex((band) => !alike(band, bands[index - 1]));
    if (unlike > 0) bands.splice(index, 0, ...bands.splice(index + unlike, 1));
  }
  const totals = bands[0].heights.map((_, index) => sum(bands.map((band) => band.heights[index])));
  const centre = new Float64Array(totals.length);
  for (let index = 1; index < totals.length; index++) {
    let [above, pull] = [0, 0];
    for (const { heights } of bands) {
      const growth = heights[index] - heights[index - 1];
      pull += (above + growth / 2) * heights[index];
      above += growth;
    }
    centre[index] = centre[index - 1] + above / 2 - (totals[index] > 1e-9 ? pull / totals[index] : above / 2);
  }
  // Least wiggle alone lets the whole river drift, which wastes the height.
  const drift = smoothed(centre, totals.length / 40);
  let edge = centre.map((level, index) => 0.7 * (level - drift[index]) - totals[index] / 2);
  const low = Math.min(...edge);
  const scale = (to - from) / (highest(edge.map((level, index) => level + totals[index] - low)) || 1);
  edge = edge.map((level) => from + (level - low) * scale);
  for (const band of bands) {
    band.top = edge;
    band.bottom = edge = edge.map((level, index) => level + band.heights[index] * scale);
  }
  return scale;
}

/** The path between two lines whose points are spaced evenly over the width. Empty stretches are left out. */
export function outline(top, bottom, width) {
  const point = (line, index) => `${((index * width) / (top.length - 1)).toFixed(1)},${line[index].toFixed(1)}`;
  const filledAt = (index) => bottom[index] - top[index] > 0.08;
  let [path, run] = ["", []];
  for (let index = 0; index <= top.length; index++) {
    if (index < top.length && (filledAt(index - 1) || filledAt(index) || filledAt(index + 1))) run.push(index);
    else if (run.length) {
      path += `M${run.map((each) => point(top, each)).join(" ")} ${run.reverse().map((each) => point(bottom, each)).join(" ")}Z`;
      run = [];
    }
  }
  return path;
}

/** An area that stands on the bottom edge. */
export function mound(values, width, height) {
  const scale = (height - 1) / (highest(values) || 1);
  return outline(values.map((value) => height - value * scale), values.map(() => height), width);
}

const ruler = document.createElement("canvas").getContext("2d");
const LABEL_SIZES = [24, 21, 18, 16, 14, 13, 12, 11, 10];

/** The largest label that fits inside a band: on one line or several, or else its first words. */
export function fittedLabel({ topic, top, bottom }, width) {
  ruler.font = `600 100px ${getComputedStyle(document.body).fontFamily}`;
  const parts = topic.label.split(", ");
  const wordings = [[topic.label], parts, [parts.slice(0, 2).join(", ")], parts.slice(0, 2), [parts[0]], parts[0].split(" ")];
  const step = width / (top.length - 1);
  const thickest = highest(top.map((level, index) => bottom[index] - level));
  let best = null;
  for (const lines of wordings) {
    const length = highest(lines.map((line) => ruler.measureText(line).width / 100));
    for (const size of LABEL_SIZES) {
      const worth = size * (lines.join("").length / topic.label.length) ** 0.3 * 0.94 ** lines.length;
      const needed = size * (1.1 * lines.length - 0.15);
      if (needed > thickest || worth <= best?.worth) continue;
      const room = roomiest(top, bottom, Math.ceil((length * size + 4) / step));
      if (room.height >= needed) best = { lines, size, worth, x: room.index * step, y: room.y };
    }
  }
  return best;
}

/** The tallest box of that length, with a liking for the middle of the chart. */
function roomiest(top, bottom, steps) {
  let best = { height: 0, worth: 0 };
  for (let start = 1; start + steps < top.length - 1; start++) {
    let [ceiling, floor] = [-Infinity, Infinity];
    for (let index = start; index <= start + steps && floor - ceiling > best.worth; index++) {
      ceiling = Math.max(ceiling, top[index]);
      floor = Math.min(floor, bottom[index]);
    }
    const worth = (floor - ceiling) * (1 - 0.3 * ((2 * start + steps) / top.length - 1) ** 4);
    if (worth > best.worth) best = { worth, height: floor - ceiling, index: start + steps / 2, y: (floor + ceiling) / 2 };
  }
  return best;
}
