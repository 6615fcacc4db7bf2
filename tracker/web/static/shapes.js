// The geometry of the charts: smoothing, stacking and outlines.

import { highest, lookAlike, sum } from "./format.js";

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

/** Bands of like colour would read as one where they touch, so a band may give its place to one of the next. */
function partLookAlikes(bands, thinnest) {
  const outermost = [];
  for (let place = 0; place < bands.length; place++) {
    const clash = ({ subject, heights }) =>
      outermost.filter((paint, index) => heights[index] > thinnest && lookAlike(paint, subject.paint)).length;
    const clashes = bands.slice(place, place + 5).map(clash);
    bands.splice(place, 0, ...bands.splice(place + clashes.indexOf(Math.min(...clashes)), 1));
    bands[place].heights.forEach((height, index) => {
      if (height > thinnest) outermost[index] = bands[place].subject.paint;
    });
  }
}

/**
 * Give each band a `top` and a `bottom` in pixels, and return the pixels per text.
 * Old topics lie inside and new ones outside, on the baseline of least wiggle (Byron and Wattenberg, 2008).
 */
export function stack(bands, from, to) {
  // The side follows from the paint, so that a band stays where it is while others come and go.
  const side = (band) => (band.subject.paint % 2 ? band.subject.paint : -band.subject.paint);
  bands.sort((one, other) => side(one) - side(other));
  const totals = bands[0].heights.map((_, index) => sum(bands.map((band) => band.heights[index])));
  partLookAlikes(bands, highest(totals) / 100);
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
