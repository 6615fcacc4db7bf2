// Topics and themes over time as a river of bands.

import { chosen } from "./address.js";
import { h, svg, switcher } from "./dom.js";
import { episodesIn, isAlarm, kindOfEpisode, markable } from "./episodes.js";
import { DAY, clamp, colourOf, counted, dayOf, excess, highest, momentOf, percent, sum, whole } from "./format.js";
import { labelsOf, lineOffset } from "./labels.js";
import { episodeAddress, episodeTooltip, panel, swatch, words, written } from "./parts.js";
import { AXIS_HEIGHT, MARKER_HEIGHT, isNarrow, marker, pixelOf, plot, plotWidth, rangeMap } from "./plot.js";
import { rangeButtons, subjectAddress } from "./range.js";
import { matchingTopics, searched } from "./search.js";
import { outline, smoothed, stack } from "./shapes.js";
import { go, state, visit } from "./state.js";
import { grouped, groupingSwitcher, isOpen } from "./themes.js";

const PIXELS_PER_BUCKET = 3;
const CANDIDATES = 400;
const MARKED_RISE = 1.5;
const RANKING_BUCKETS = 60;
const LEADS = [["changing", "Most changing"], ["biggest", "Biggest"]];
const HINTS = [
  "A band is as thick as it is busy. Alarms: ▼\u00a0new or back, ◆\u00a0surge.",
  "Drag to zoom; click a band or a sign to open it.",
];

/** How far a subject's counts rise above its usual share. */
function unrestOf(subject, counts, texts, range) {
  const { stream } = state;
  // The first topics are broad until others take their texts. That is no rise, and would dwarf the real ones.
  const opening = range.from <= stream.start && texts[0] ? counts[0] / texts[0] : 0;
  const share = MARKED_RISE * Math.max((subject.texts || sum(counts)) / stream.status.position, opening);
  // The last term ranks those that don't rise at all.
  return sum(counts.map((count, index) => excess(count, share * texts[index]))) + sum(counts) * 1e-9;
}

/** What could have a band. No text is in two of them. */
function subjectsIn(overall, among) {
  const topics = new Set(matchingTopics(among).filter((topic) => overall.totalOf(topic) >= 0.5));
  const distinct = [...topics].filter((topic) => topic.into == null || !topics.has(state.stream.heir(topic)));
  return grouped(distinct, overall).flatMap((subject) => (subject.members && isOpen(subject) ? subject.members : subject));
}

const topicsIn = (subject) => subject.members ?? [subject];

/** The subjects that matter in a range: those that change most or raised an alarm, or else the biggest. */
function bandsOf(range, among, alarms) {
  const { stream } = state;
  const [overall, coarse] = [1, RANKING_BUCKETS].map((count) => stream.buckets(range, count));
  const alarmed = new Set(alarms.map(({ subject }) => stream.heir(subject)));
  const changing = chosen("lead", LEADS) === "changing";
  const weight = (subject) => (changing && topicsIn(subject).some((each) => alarmed.has(each)) ? 2 : 1);
  const best = (bands, count, worthOf) => {
    for (const band of bands) band.worth = worthOf(band) * weight(band.subject);
    return bands.sort((one, other) => other.worth - one.worth).slice(0, count);
  };
  const all = subjectsIn(overall, among).map((subject) => ({ subject, total: overall.totalOf(subject) }));
  const texts = smoothed(coarse.texts, 1);
  const unrest = ({ subject }) => unrestOf(subject, smoothed(coarse.countsOf(subject), 1), texts, range);
  return best(best(all, CANDIDATES, ({ total }) => total), isNarrow() ? 12 : 26, changing ? unrest : ({ total }) => total);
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
  for (const band of bands) band.heights = smoothed(buckets.countsOf(band.subject), sigma);
  const widest = highest(buckets.texts.map((_, index) => sum(bands.map(({ heights }) => heights[index]))));
  return bands.filter(({ heights }) => highest(heights) >= widest / 70);
}

const marksOf = ({ key, paint }) => ({ "data-key": key, "data-subject": key, style: colourOf(paint) });

const bandShape = ({ subject, top, bottom }, width) =>
  svg("path.band.coloured", { ...marksOf(subject), d: outline(top, bottom, width) });

function labelShape(label) {
  const line = (text, index) => svg("text", { x: label.x.toFixed(1), y: (label.y + lineOffset(label, index)).toFixed(1) }, text);
  const transform = label.upright && `rotate(-90 ${label.x.toFixed(1)} ${label.y.toFixed(1)})`;
  return svg("g.name.coloured", { ...marksOf(label.subject), "font-size": label.size, transform }, label.lines.map(line));
}

function bandTooltip({ subject, total }, range, at) {
  const { stream } = state;
  const reach = (range.to - range.from) / 60;
  const near = stream.buckets({ from: at - reach, to: at + reach }, 1);
  const [own, all] = [near.totalOf(subject), near.texts[0]];
  const where = !stream.timed ? `text ${whole(at)}` : reach > DAY / 2 || stream.grain >= DAY ? dayOf(at) : momentOf(at);
  return [
    h("strong", {}, swatch(subject.paint), words(subject.label)),
    written("p.note", subject.keywords.slice(0, 7).join(" · ")),
    h("p", {}, `Around ${where}: ${percent(all ? Math.min(own / all, 1) : 0)} of all texts`),
    h("p", {}, `${counted(total, "text")} in this range`, subject.members && `, in a theme of ${subject.members.length} topics`),
  ];
}

function bandsText(bands) {
  const themes = bands.filter(({ subject }) => subject.members).length;
  const topics = counted(bands.length - themes, searched() ? "matching topic" : "topic");
  return !themes ? topics : themes === bands.length ? counted(themes, "theme") : `${counted(themes, "theme")} and ${topics}`;
}

export function streamgraph(range, among) {
  const { stream } = state;
  const [width, height] = [plotWidth(), isNarrow() ? 300 : clamp(innerHeight - 470, 340, 560)];
  const buckets = stream.buckets(range, Math.ceil(width / PIXELS_PER_BUCKET));
  const alarms = episodesIn(range).filter(isAlarm);
  const bands = shaped(bandsOf(range, among, alarms), range, buckets);
  if (bands.length) stack(bands, MARKER_HEIGHT + 4, height - AXIS_HEIGHT - 4);
  const homes = new Map(bands.flatMap(({ subject }) => topicsIn(subject).map((topic) => [topic, subject])));
  const homeOf = ({ subject }) => homes.get(subject) ?? homes.get(stream.heir(subject));
  // The worst alarms have their sign even where their topic is too small for a band.
  const listed = new Set(matchingTopics(among));
  const isMarked = (episode) => homeOf(episode) || (episode.severity === "high" && listed.has(stream.heir(episode.subject)));
  const marked = markable(alarms.filter(isMarked), (at) => pixelOf(at, range, width));
  const markers = marked.map(({ episode, x }, index) => {
    const style = colourOf((homeOf(episode) ?? episode.subject).paint);
    return marker(x, kindOfEpisode(episode), { class: "marker coloured", style, "data-episode": index });
  });

  const bandAt = (target) => bands.find(({ subject }) => subject.key === target.closest("[data-subject]")?.dataset.subject);
  const episodeAt = (target) => marked[target.dataset.episode]?.episode;
  const hover = (target, at) =>
    episodeAt(target) ? episodeTooltip(episodeAt(target)) : bandAt(target) && bandTooltip(bandAt(target), range, at);
  const click = (target) => {
    if (episodeAt(target)) visit(episodeAddress(episodeAt(target)));
    else if (bandAt(target)) visit(subjectAddress(bandAt(target).subject, range));
  };

  const texts = sum(buckets.texts);
  const share = percent(Math.min(textsIn(bands) / (texts || 1), 1));
  const note = `${stream.rangeText(range.from, range.to)} · ${bandsText(bands)}, with ${share} of ${counted(texts, "text")}`;
  const nothing = searched() ? "No topic that the search finds has texts in this range." : "No topic has texts in this range.";
  return panel(
    "river",
    "Topics over time",
    note,
    rangeButtons(range, groupingSwitcher(), switcher("Topics shown", LEADS, chosen("lead", LEADS), (lead) => go({ lead }))),
    plot(
      { range, height, description: `Streamgraph. ${note}. The table below lists the topics.`, hover, click },
      svg("g.bands", {}, bands.map((band) => bandShape(band, width))),
      svg("g.names", {}, labelsOf(bands, width).map(labelShape)),
      svg("g", {}, markers),
      !bands.length && svg("text.nothing", { x: width / 2, y: height / 2 }, nothing),
    ),
    rangeMap(range),
    h("p.hint", {}, HINTS.map((hint) => h("span", {}, hint))),
  );
}
