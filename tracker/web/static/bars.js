// One subject's texts over time, counted and not smoothed.

import { answerTo, periodOf } from "./answers.js";
import { h, svg } from "./dom.js";
import { episodesIn, kindOfEpisode, markable } from "./episodes.js";
import { clamp, colourOf, counted, highest, whole } from "./format.js";
import { episodeAddress, episodeTooltip, panel } from "./parts.js";
import { AXIS_HEIGHT, MARKER_HEIGHT, ROUND_TIMES, marker, pixelOf, plot, plotWidth, rangeMap, roundNumber } from "./plot.js";
import { rangeButtons } from "./range.js";
import { source } from "./source.js";
import { state, visit } from "./state.js";

const NARROWEST_BAR = 5;
const FEWEST_BARS = 60;

/** The shortest round span that is at least this long. */
function barSpan(least) {
  if (!state.stream.timed) return roundNumber(least);
  const longest = ROUND_TIMES.at(-1);
  return ROUND_TIMES.find((each) => each >= least) ?? longest * Math.ceil(least / longest);
}

/** Round buckets that cover the range, for about so many texts: with more bars than texts, all would be equally high. */
function bucketsFor(range, texts) {
  const { stream } = state;
  const bars = Math.min(Math.max(texts, FEWEST_BARS), plotWidth() / NARROWEST_BAR);
  const step = barSpan(Math.max((range.to - range.from) / bars, stream.grain));
  // Dates of another time zone begin at another hour.
  const origin = stream.start % stream.grain;
  const [first, last] = [Math.floor((range.from - origin) / step), Math.ceil((range.to - origin) / step)];
  return { step, ...stream.buckets({ from: origin + first * step, to: origin + last * step }, last - first) };
}

function knownBars(subject, range) {
  const buckets = bucketsFor(range, subject ? state.stream.buckets(range, 1).totalOf(subject) : Infinity);
  return { ...buckets, counts: [...(subject ? buckets.countsOf(subject) : buckets.texts)] };
}

/** Only the archive can count the texts that a search finds. */
function foundBars(filter, range) {
  const buckets = bucketsFor(range, 2 * FEWEST_BARS);
  const period = periodOf({ from: buckets.edges[0], to: buckets.edges.at(-1) }, { closedStart: true, closedEnd: true });
  const query = { ...filter, ...period, buckets: buckets.texts.length };
  const { value } = answerTo("timeline", query, async () => ({ ...buckets, ...(await source.timeline(query)) }));
  return value ?? { ...buckets, counts: [] };
}

/** Without a subject, it shows all texts. A `selection` that the reader has narrowed shows what it finds. */
export function barChart(title, subject, range, { selection, height = 210 } = {}) {
  const { stream } = state;
  const width = plotWidth();
  const isFound = selection?.isNarrowed && state.process.archive;
  const { step, edges, texts, counts, isPartial } = isFound ? foundBars(selection.filter, range) : knownBars(subject, range);
  const gridStep = roundNumber(highest(counts) / (height > 150 ? 4 : 2));
  const floor = height - AXIS_HEIGHT;
  const scale = (floor - MARKER_HEIGHT - 6) / Math.max(highest(counts), gridStep);
  const xOf = (at) => clamp(pixelOf(at, range, width), 0, width);

  const bar = (count, index) => {
    const [left, right] = [xOf(edges[index]), xOf(edges[index + 1])];
    const size = { width: Math.max(right - left - 1, 1), height: count * scale };
    return count > 0.01 && right > left && svg("rect", { x: Math.min(left, width - 1), y: floor - size.height, ...size, rx: 1.5 });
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
    const index = clamp(Math.floor((at - edges[0]) / step), 0, texts.length - 1);
    return [
      h("strong", {}, counted(counts[index] ?? 0, "text"), (subject || isFound) && ` of ${whole(texts[index])}`),
      h("p.note", {}, stream.rangeText(edges[index], edges[index + 1])),
    ];
  };
  const click = (target) => episodeAt(target) && visit(episodeAddress(episodeAt(target)));
  const limit = isPartial ? " · only texts that this report carries" : "";
  const note = `${stream.rangeText(range.from, range.to)} · each bar is ${stream.spanText(step)}${limit}`;
  return panel(
    "history",
    isFound ? "Found texts over time" : title,
    note,
    rangeButtons(range),
    plot(
      { range, height, description: `Bar chart. ${note}.`, hover, click },
      svg("g.axis", {}, grid.map(([, y]) => svg("line", { x2: width, y1: y, y2: y }))),
      svg(subject ? "g.bars.coloured" : isFound ? "g.bars.found" : "g.bars", { style: subject && colourOf(subject.paint) }, counts.map(bar)),
      svg("g.axis", {}, grid.map(([level, y]) => level > 0 && svg("text", { y: y - 4 }, whole(level)))),
      svg("g", {}, markers),
    ),
    rangeMap(range, subject),
  );
}
