// Topics over time as a river of bands.

import { h, svg, switcher } from "./dom.js";
import { DAY, clamp, colourOf, counted, dayOf, highest, momentOf, percent, sum, whole } from "./format.js";
import { labelsOf, lineOffset } from "./labels.js";
import { isAlarm, kindBadge, matchingTopics, noticeText, noticesIn, panel, swatch, words } from "./parts.js";
import { AXIS_HEIGHT, MARKER_HEIGHT, isNarrow, marker, pixelOf, plot, plotWidth, rangeButtons, rangeMap } from "./plot.js";
import { outline, smoothed, stack } from "./shapes.js";
import { change, state, topicAddress } from "./state.js";

const PIXELS_PER_BUCKET = 3;
const CANDIDATES = 400;
const MARKED_RISE = 1.5;
const RANKING_BUCKETS = 60;
const LEADS = [["changing", "Most changing"], ["biggest", "Biggest"]];
const HINTS = [
  "A band is as thick as its topic is busy. ▼\u00a0new or back, ◆\u00a0surge.",
  "Drag to zoom; click a band for its topic.",
];

/** How far a topic's counts rise above its usual share: their Poisson deviance, where they are higher. */
function unrestOf(topic, counts, texts, range) {
  const { stream } = state;
  // The first topics are broad until others take their texts. That is no rise, and would dwarf the real ones.
  const opening = range.from <= stream.start && texts[0] ? counts[0] / texts[0] : 0;
  const share = MARKED_RISE * Math.max(topic.texts / stream.status.position, opening);
  const deviance = (count, usual) => (count > usual && usual > 0 ? count * Math.log(count / usual) - count + usual : 0);
  // The last term ranks those that don't rise at all.
  return sum(counts.map((count, index) => deviance(count, share * texts[index]))) + sum(counts) * 1e-9;
}

/** The topics that matter in a range: those that change most or raised an alarm, or else the biggest. */
function bandsOf(range, alarms) {
  const { stream } = state;
  const [overall, coarse] = [1, RANKING_BUCKETS].map((count) => stream.buckets(range, count));
  const alarmed = new Set(alarms.map((notice) => stream.heir(notice.topic)?.id));
  const changing = state.leading === "changing";
  const weight = (topic) => (changing && alarmed.has(topic.id) ? 2 : 1);
  const best = (bands, count, worthOf) => {
    for (const band of bands) band.worth = worthOf(band) * weight(band.topic);
    return bands.sort((one, other) => other.worth - one.worth).slice(0, count);
  };
  const all = matchingTopics().map((topic) => ({ topic, total: overall.totalOf(topic.id) }));
  const candidates = best(all.filter(({ total }) => total >= 0.5), CANDIDATES, ({ total }) => total);
  const texts = smoothed(coarse.texts, 1);
  const unrest = ({ topic }) => unrestOf(topic, smoothed(coarse.countsOf(topic.id), 1), texts, range);
  return best(candidates, isNarrow() ? 12 : 26, changing ? unrest : ({ total }) => total);
}

/** As a share of the range: wide enough to hide chance, and the rhythm of days or weeks where there are many. */
function blurOf({ from, to }, texts) {
  const days = state.stream.timed ? (to - from) / DAY : 0;
  const rhythm = days > 100 ? 3 / days : days > 4 ? Math.min(0.42 / days, 1 / 22) : 0;
  return clamp(Math.max(rhythm, 0.5 / Math.sqrt(texts)), 1 / 90, 1 / 20);
}

const textsIn = (bands) => sum(bands.map(({ total }) => total));

/** The bands with their `heights`, less those too thin to see or point at. */
function shaped(bands, range, buckets) {
  const sigma = blurOf(range, textsIn(bands)) * buckets.texts.length;
  for (const band of bands) band.heights = smoothed(buckets.countsOf(band.topic.id), sigma);
  const widest = highest(buckets.texts.map((_, index) => sum(bands.map(({ heights }) => heights[index]))));
  return bands.filter(({ heights }) => highest(heights) >= widest / 70);
}

function bandShape({ topic, top, bottom }, width) {
  const own = { "data-key": topic.id, "data-topic": topic.id, style: colourOf(topic.id) };
  return svg("path.band.coloured", { ...own, d: outline(top, bottom, width) });
}

function labelShape(label) {
  const line = (text, index) => svg("text", { x: label.x.toFixed(1), y: (label.y + lineOffset(label, index)).toFixed(1) }, text);
  const own = { "data-key": label.id, "data-topic": label.id, style: colourOf(label.id) };
  return svg("g.name.coloured", { ...own, "font-size": label.size }, label.lines.map(line));
}

function bandTooltip({ topic, total }, range, at) {
  const { stream } = state;
  const reach = (range.to - range.from) / 60;
  const near = stream.buckets({ from: at - reach, to: at + reach }, 1);
  const [own, all] = [near.totalOf(topic.id), near.texts[0]];
  const where = !stream.timed ? `text ${whole(at)}` : reach > DAY / 2 ? dayOf(at) : momentOf(at);
  return [
    h("strong", {}, swatch(topic.id), words(topic.label)),
    h("p.note", {}, words(topic.keywords.slice(0, 7).join(" · "))),
    h("p", {}, `Around ${where}: ${percent(all ? Math.min(own / all, 1) : 0)} of all texts`),
    h("p", {}, `${counted(total, "text")} in this range`),
  ];
}

function noticeTooltip(notice) {
  return [
    h("p", {}, kindBadge(notice.kind, notice.severity), ` ${state.stream.when(notice.time, notice.position)}`),
    h("strong", {}, words(notice.label)),
    h("p.note", {}, noticeText(notice)),
  ];
}

/** The alarms that there is room to mark, the most severe and then the newest first. */
function markable(alarms, xOf) {
  const marked = [];
  const ranked = [...alarms].reverse().sort((one, other) => (other.severity === "high") - (one.severity === "high"));
  for (const notice of ranked) {
    const x = xOf(notice);
    if (marked.every((other) => Math.abs(other.x - x) > 11)) marked.push({ notice, x });
  }
  return marked;
}

export function streamgraph(range) {
  const { stream } = state;
  const [width, height] = [plotWidth(), isNarrow() ? 300 : clamp(innerHeight - 470, 340, 560)];
  const buckets = stream.buckets(range, Math.ceil(width / PIXELS_PER_BUCKET));
  const alarms = noticesIn(range).filter(isAlarm);
  const bands = shaped(bandsOf(range, alarms), range, buckets);
  if (bands.length) stack(bands, MARKER_HEIGHT + 4, height - AXIS_HEIGHT - 4);
  const shown = new Set(bands.map(({ topic }) => topic.id));
  const own = alarms.filter((notice) => shown.has(stream.heir(notice.topic)?.id));
  const marked = markable(own, (notice) => pixelOf(stream.place(notice.time, notice.position), range, width));
  const markers = marked.map(({ notice, x }, index) => {
    const { id } = stream.heir(notice.topic);
    return marker(x, notice.kind, { class: "marker coloured", style: colourOf(id), "data-topic": id, "data-notice": index });
  });

  const topicAt = (target) => target.closest("[data-topic]")?.dataset.topic;
  const hover = (target, at) => {
    if (target.dataset.notice) return noticeTooltip(marked[target.dataset.notice].notice);
    const band = bands.find(({ topic }) => `${topic.id}` === topicAt(target));
    return band && bandTooltip(band, range, at);
  };
  const click = (target) => topicAt(target) && location.assign(topicAddress(topicAt(target)));

  const texts = sum(buckets.texts);
  const share = percent(Math.min(textsIn(bands) / (texts || 1), 1));
  const which = counted(bands.length, state.search.trim() ? "matching topic" : "topic");
  const note = `${stream.rangeText(range.from, range.to)} · ${which}, with ${share} of ${counted(texts, "text")}`;
  return panel(
    "river",
    "Topics over time",
    note,
    rangeButtons(range, switcher("Topics shown", LEADS, state.leading, (leading) => change({ leading }))),
    plot(
      { range, height, description: `Streamgraph. ${note}. The table below lists the topics.`, hover, click },
      svg("g.bands", {}, bands.map((band) => bandShape(band, width))),
      svg("g.names", {}, labelsOf(bands, width).map(labelShape)),
      svg("g", {}, markers),
      !bands.length && svg("text.nothing", { x: width / 2, y: height / 2 }, "No topic has texts in this range."),
    ),
    range.last !== 0 && rangeMap(range),
    h("p.hint", {}, HINTS.map((hint) => h("span", {}, hint))),
  );
}
