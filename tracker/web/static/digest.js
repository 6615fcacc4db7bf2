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
  const counts = trend === "new" ? counted(texts, "text") : `${whole(texts_before)} → ${counted(texts, "text")}`;
  return h(
    "li",
    { "data-key": id },
    h("div.named", {}, swatch(id), topic ? written("a", label, { href: subjectAddress(topic, texts > 0 && range) }) : written("span", label)),
    headline && written("p.quote", headline),
    h("div.line", {}, h("span.note", {}, counts, " ", alarms > 0 && severityBadge("medium", counted(alarms, "alarm"))), topic && sparkline(id, buckets.countsOf(topic))),
  );
}

function stepButtons({ from, to }) {
  const step = (name, text, by, disabled) =>
    h("button", { "aria-label": name, title: name, "aria-disabled": `${disabled}`, onclick: () => chooseRange({ from: from + by, to: to + by }) }, text);
  const { start, end } = state.stream;
  return h("div.switcher", { "data-key": "steps" }, step("Earlier", "‹", from - to, from <= start), step("Later", "›", to - from, to >= end));
}

export function digestView() {
  const { stream } = state;
  // A report carries one digest: that of the default period.
  const asked = source.live && givenRange() && chosenRange();
  const answer = answerTo("digest", source.live && givenRange(), () => source.digest(asked ? periodOf(asked, { closed: true }) : { stream: stream.name }), ({ texts }) => !texts);
  const digest = answer.value;
  const range = asked || latest(stream.timed ? 7 * DAY : (digest?.texts ?? 0));
  const tools = source.live ? rangeButtons(range, renewButton(answer), stepButtons(range)) : null;
  const before = digest?.texts_before > 0 ? `, against ${whole(digest.texts_before)} in the ${stream.timed ? stream.spanText(range.to - range.from) : "span"} before` : "";
  const note = digest ? ` · ${counted(digest.texts, "text")}${before}` : "";
  const buckets = stream.buckets({ from: Math.max(2 * range.from - range.to, stream.start), to: range.to }, 42);
  const section = ([name, title]) =>
    panel(`trend-${name}`, title, null, null, digest[name].length ? h("ol.entries", {}, digest[name].map((each) => digestEntry(each, range, buckets))) : calm(`Nothing is ${name}.`));
  return [
    pageHeader("Digest", [copyButton(), tools], `${stream.rangeText(range.from, range.to)}${note}`),
    news(range),
    digest ? h("div.digest", { "aria-busy": `${answer.busy}` }, HEADINGS.map(section)) : pending(answer),
    !source.live && h("p.note", {}, "A report has the last week’s digest. For another period, run “tracker digest” with --since and --until."),
  ];
}
