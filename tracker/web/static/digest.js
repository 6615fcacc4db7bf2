// What is new, growing and fading, as `tracker digest` tells it.

import { answerTo, pending, periodOf, renewButton } from "./answers.js";
import { h } from "./dom.js";
import { DAY, counted, whole } from "./format.js";
import { news } from "./news.js";
import { calm, copyButton, pageHeader, panel, severityBadge, sparkline, swatch, written } from "./parts.js";
import { chooseRange, chosenRange, givenRange, latest, rangeButtons, subjectAddress } from "./range.js";
import { source } from "./source.js";
import { state } from "./state.js";

const HEADINGS = [["new", "New"], ["growing", "Growing"], ["fading", "Fading"]];

function digestEntry({ id, label, headline, texts, texts_before, trend, alarms }, range, buckets) {
  const topic = state.stream.topics.get(id);
  const name = topic ? written("a", label, { href: subjectAddress(topic, texts > 0 && range) }) : written("span", label);
  const counts = trend === "new" ? counted(texts, "text") : `${whole(texts_before)} → ${counted(texts, "text")}`;
  const figures = h("span.note", {}, counts, " ", alarms > 0 && severityBadge("medium", counted(alarms, "alarm")));
  return h(
    "li",
    { "data-key": id },
    h("div.named", {}, swatch(id), name),
    headline && written("p.quote", headline),
    h("div.line", {}, figures, topic && sparkline(id, buckets.countsOf(topic))),
  );
}

function trendPanels(digest, range) {
  // The sparklines take in the period before, which the trends are set against.
  const buckets = state.stream.buckets({ from: Math.max(2 * range.from - range.to, state.stream.start), to: range.to }, 42);
  return HEADINGS.map(([trend, title]) => {
    const entries = digest[trend].map((each) => digestEntry(each, range, buckets));
    return panel(`trend-${trend}`, title, null, null, entries.length ? h("ol.entries", {}, entries) : calm(`Nothing is ${trend}.`));
  });
}

function stepButtons({ from, to }) {
  const step = (name, text, by, disabled) => {
    const onclick = () => chooseRange({ from: from + by, to: to + by });
    return h("button", { "aria-label": name, title: name, "aria-disabled": `${disabled}`, onclick }, text);
  };
  const steps = [step("Earlier", "‹", from - to, from <= state.stream.start), step("Later", "›", to - from, to >= state.stream.end)];
  return h("div.switcher", { "data-key": "steps" }, steps);
}

/** The stream moves on while a digest stays as it is. */
const coveredBy = (digest, range) =>
  digest?.since && digest.until ? { from: Date.parse(digest.since), to: Date.parse(digest.until) } : range;

function periodText(digest, { from, to }) {
  const { stream } = state;
  if (!digest) return stream.rangeText(from, to);
  const before = `, against ${whole(digest.texts_before)} in the ${stream.spanText(to - from)} before`;
  return `${stream.rangeText(from, to)} · ${counted(digest.texts, "text")}${stream.timed && digest.texts_before ? before : ""}`;
}

export function digestView() {
  const { stream } = state;
  // A report carries one digest: that of the default period.
  const given = source.live && givenRange();
  const query = given ? periodOf(chosenRange(), { closedStart: true }) : { stream: stream.name };
  const answer = answerTo("digest", given, () => source.digest(query), ({ texts }) => !texts);
  const digest = answer.value;
  const range = given ? chosenRange() : latest(stream.timed ? 7 * DAY : (digest?.texts ?? 0));
  const covered = coveredBy(digest, range);
  const tools = source.live && rangeButtons(range, renewButton(answer), stepButtons(range));
  const limit = "A report has the last week’s digest. For another period, run “tracker digest” with --since and --until.";
  return [
    pageHeader("Digest", [copyButton(), tools], periodText(digest, covered)),
    news(range),
    digest ? h("div.digest", { "aria-busy": `${answer.busy}` }, trendPanels(digest, covered)) : pending(answer),
    !source.live && h("p.note", {}, limit),
  ];
}
