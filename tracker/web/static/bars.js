// One subject's texts over time, counted and not smoothed.

import { h, svg } from "./dom.js";
import { episodesIn, kindOfEpisode, markable } from "./episodes.js";
import { clamp, colourOf, counted, highest, whole } from "./format.js";
import { episodeAddress, episodeTooltip, panel } from "./parts.js";
import { AXIS_HEIGHT, MARKER_HEIGHT, ROUND_TIMES, marker, pixelOf, plot, plotWidth, rangeMap, roundNumber } from "./plot.js";
import { rangeButtons } from "./range.js";
import { state, visit } from "./state.js";

const NARROWEST_BAR = 5;
const FEWEST_BARS = 60;

/** The shortest round span that is at least this long. */
function barSpan(least) {
  if (!state.stream.timed) return roundNumber(least);
  const longest = ROUND_TIMES.at(-1);
  return ROUND_TIMES.find((each) => each >= least) ?? longest * Math.ceil(least / longest);
}

/** Without a subject, it shows all texts. */
export function barChart(title, subject, range, height = 210) {
  const { stream } = state;
  const width = plotWidth();
  // With more bars than texts, all would be equally high.
  const texts = subject ? stream.buckets(range, 1).totalOf(subject) : Infinity;
  const bars = Math.min(Math.max(texts, FEWEST_BARS), width / NARROWEST_BAR);
  const step = barSpan(Math.max((range.to - range.from) / bars, stream.grain));
  // Dates of another time zone begin at another hour.
  const origin = stream.start % stream.grain;
  const [first, last] = [Math.floor((range.from - origin) / step), Math.ceil((range.to - origin) / step)];
  const buckets = stream.buckets({ from: origin + first * step, to: origin + last * step }, last - first);
  const counts = [...(subject ? buckets.countsOf(subject) : buckets.texts)];
  const gridStep = roundNumber(highest(counts) / (height > 150 ? 4 : 2));
  const floor = height - AXIS_HEIGHT;
  const scale = (floor - MARKER_HEIGHT - 6) / Math.max(highest(counts), gridStep);
  const xOf = (at) => clamp(pixelOf(at, range, width), 0, width);

  const bar = (count, index) => {
    const [left, right] = [xOf(buckets.edges[index]), xOf(buckets.edges[index + 1])];
    const size = { width: Math.max(right - left - 1, 1), height: count * scale };
    return count > 0.01 && svg("rect", { x: Math.min(left, width - 1), y: floor - size.height, ...size, rx: 1.5 });
  };
  const levels = [0, 1, 2, 3, 4].map((line) => [line * gridStep, floor - line * gridStep * scale]);
  const grid = levels.filter(([, y]) => y > MARKER_HEIGHT);
  const own = episodesIn(range).filter((each) => [each.subject, stream.heir(each.subject)].includes(subject));
  const marked = markable(own, xOf);
  const markers = marked.map(({ episode, x }, index) =>
    marker(x, kindOfEpisode(episode), { class: `marker ${episode.severity}`, "data-episode": index }),
  );
  const episodeAt = (target) => marked[target.dataset.episode]?.episode;
  const hover = (target, at) => {
    if (episodeAt(target)) return episodeTooltip(episodeAt(target));
    const index = clamp(Math.floor((at - origin) / step) - first, 0, counts.length - 1);
    return [
      h("strong", {}, counted(counts[index], "text"), subject && ` of ${whole(buckets.texts[index])}`),
      h("p.note", {}, stream.rangeText(buckets.edges[index], buckets.edges[index + 1])),
    ];
  };
  const click = (target) => episodeAt(target) && visit(episodeAddress(episodeAt(target)));
  const note = `${stream.rangeText(range.from, range.to)} · each bar is ${stream.spanText(step)}`;
  return panel(
    "history",
    title,
    note,
    rangeButtons(range),
    plot(
      { range, height, description: `Bar chart. ${note}.`, hover, click },
      svg("g.axis", {}, grid.map(([, y]) => svg("line", { x2: width, y1: y, y2: y }))),
      svg(subject ? "g.bars.coloured" : "g.bars", { style: subject && colourOf(subject.paint) }, counts.map(bar)),
      svg("g.axis", {}, grid.map(([level, y]) => level > 0 && svg("text", { y: y - 4 }, whole(level)))),
      svg("g", {}, markers),
    ),
    rangeMap(range, subject),
  );
}
