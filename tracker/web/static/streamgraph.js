// Topics over time as a river of bands.

import { h, svg } from "./dom.js";
import { DAY, clamp, colourOf, counted, dayOf, highest, momentOf, percent, sum, whole } from "./format.js";
import { isAlarm, kindBadge, matchingTopics, noticeText, noticesIn, panel, swatch, words } from "./parts.js";
import { AXIS_HEIGHT, MARKER_HEIGHT, isNarrow, marker, pixelOf, plot, plotWidth, rangeButtons, rangeMap } from "./plot.js";
import { fittedLabel, outline, smoothed, stack } from "./shapes.js";
import { state, topicAddress } from "./state.js";

const PIXELS_PER_BUCKET = 3;
const CANDIDATES = 200;

/** The topics that matter in a range: big ones, ones with a high peak, and ones that raised an alarm. */
function bandsOf(range, buckets, alarms) {
  const { stream } = state;
  const overall = stream.buckets(range, 1);
  const alarmed = new Set(alarms.map((notice) => stream.heir(notice.topic)?.id));
  const boost = (topic) => (alarmed.has(topic.id) ? 1.5 : 1);
  const candidates = matchingTopics()
    .map((topic) => ({ topic, total: overall.totalOf(topic.id) }))
    .filter(({ total }) => total >= 0.5)
    .sort((one, other) => other.total * boost(other.topic) - one.total * boost(one.topic))
    .slice(0, CANDIDATES);
  const most = isNarrow() ? 12 : 26;
  const sigma = blurOf(range, buckets.texts.length, sum(candidates.slice(0, most).map(({ total }) => total)));
  for (const band of candidates) {
    band.heights = smoothed(buckets.countsOf(band.topic.id), sigma);
    band.worth = highest(band.heights) ** 2 * band.total * boost(band.topic) ** 3;
  }
  return candidates.sort((one, other) => other.worth - one.worth).slice(0, most);
}

/** In buckets: wide enough to hide chance, and the rhythm of days or weeks where there are many of them. */
function blurOf({ from, to }, buckets, texts) {
  const days = state.stream.timed ? (to - from) / DAY : 0;
  const rhythm = days > 70 ? 3 : days > 6 ? 0.42 : 0;
  return clamp(Math.max((rhythm * buckets) / (days || 1), (12 * buckets) / texts), 5, buckets / 18);
}

function bandShape(band, width) {
  const label = fittedLabel(band, width);
  const line = (text, index) => {
    const y = label.y + (index - (label.lines.length - 1) / 2) * 1.1 * label.size;
    return svg("text", { x: label.x.toFixed(1), y: y.toFixed(1), "font-size": label.size }, text);
  };
  return svg(
    "g.band.coloured",
    { "data-key": band.topic.id, "data-topic": band.topic.id, style: colourOf(band.topic.id) },
    svg("path", { d: outline(band.top, band.bottom, width) }),
    label?.lines.map(line),
  );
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
  const bands = bandsOf(range, buckets, alarms);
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
  const share = percent(Math.min(sum(bands.map(({ total }) => total)) / (texts || 1), 1));
  const which = `${counted(bands.length, state.search.trim() ? "matching topic" : "leading topic")}`;
  const note = `${stream.rangeText(range.from, range.to)} · ${which}, with ${share} of ${counted(texts, "text")}`;
  return panel(
    "river",
    "Topics over time",
    note,
    rangeButtons(range),
    plot(
      { range, height, description: `Streamgraph. ${note}. The table below lists the topics.`, hover, click },
      svg("g.bands", {}, bands.map((band) => bandShape(band, width))),
      svg("g", {}, markers),
      !bands.length && svg("text.nothing", { x: width / 2, y: height / 2 }, "No topic has texts in this range."),
    ),
    range.last !== 0 && rangeMap(range),
    h("p.hint", {}, h("span", {}, "A band is as thick as its topic is busy. ▼ new or back, ◆ surge."), h("span", {}, "Drag to zoom; click a band for its topic.")),
  );
}
