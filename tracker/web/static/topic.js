// The pages of one topic and of one theme.

import { alarmPanel, subjectRange } from "./alarm.js";
import { answerTo, renewButton } from "./answers.js";
import { barChart } from "./bars.js";
import { breakdownPanel } from "./breakdown.js";
import { curationButtons } from "./curation.js";
import { h } from "./dom.js";
import { percent, whole } from "./format.js";
import { birth, life } from "./life.js";
import { news } from "./news.js";
import { calm, columns, fact, panel, stateBadge, subjectHeader, subjectLink, swatch, topicLink } from "./parts.js";
import { pageAddress } from "./range.js";
import { state } from "./state.js";
import { streamgraph } from "./streamgraph.js";
import { topicTable } from "./table.js";
import { distinctTexts, selectionOf, textList, textSearch, textsPanel } from "./texts.js";

const MOST_EXAMPLES = 10;

function topicFacts(topic) {
  const { stream } = state;
  return [
    topic.state === "merged" && fact("Merged into", topicLink(topic.into)),
    topic.state === "live" && fact("Share of recent texts", percent(topic.share)),
    fact("First text", stream.when(topic.first_time, topic.first_position)),
    stream.timed && topic.last_time && fact("Last text", stream.when(topic.last_time)),
    stream.themes.has(topic.theme) && fact("Theme", subjectLink(stream.themes.get(topic.theme))),
  ];
}

function relatives({ topic, children, absorbed }) {
  const groups = [
    ["Its parent", topic.parent == null ? [] : [topic.parent]],
    ["Topics that grew out of it", children],
    ["Topics that merged into it", absorbed],
  ].filter(([, ids]) => ids.length);
  const group = ([name, ids]) => [h("h3", {}, name), h("ul", {}, ids.map((id) => h("li", {}, swatch(id), topicLink(id))))];
  return groups.length > 0 && panel("relatives", "Related topics", null, null, groups.map(group));
}

/** Without an archive, all that there is: its typical texts and those of its events, where they lie in the range. */
function examplesIn({ from, to }, { examples, events }) {
  const { stream } = state;
  const isTimely = ({ time }) => !stream.timed || !time || (stream.place(time) >= from && stream.place(time) < to);
  const all = [...examples, ...events.toReversed().flatMap(({ data }) => data.examples)].filter(isTimely);
  return distinctTexts(all).slice(0, MOST_EXAMPLES);
}

/** They are held as the archive's texts are, since the tracker keeps swapping them. */
function examplesPanel({ question }, examples) {
  const answer = answerTo("examples", question, async () => examples, (held) => !held.length);
  const held = answer.value ?? examples;
  const list = held.length ? textList(held) : calm("None of its examples is from this range.");
  return panel("typical", "Typical texts", "The examples that are kept, from this range", renewButton(answer), list);
}

export function topicView(topic, detail) {
  const range = subjectRange(topic);
  const [{ events }, examples] = [detail, examplesIn(range, detail)];
  const selection = selectionOf({ topic: topic.id, own: topic.state === "merged" || undefined, ...textSearch() }, range);
  const expected = state.stream.buckets(range, 1).totalOf(topic);
  const marks = [h("span.note", {}, `Topic ${topic.id}`), stateBadge(topic), topic.muted && stateBadge({ state: "muted" })];
  const { archive } = state.process;
  return [
    subjectHeader(topic, range, [marks, curationButtons(topic)], topicFacts(topic)),
    alarmPanel(topic, events),
    barChart("Its texts over time", topic, range, { selection }),
    columns(
      archive ? textsPanel("Its texts", selection, { expected, examples }) : [examplesPanel(selection, examples), birth(events)],
      [archive && breakdownPanel(selection), relatives(detail), life(topic, events), archive && birth(events)],
    ),
  ];
}

export function themeView(theme) {
  const range = subjectRange(theme);
  const texts = state.process.archive && h("a.outlined", { href: pageAddress({ view: "texts", theme: theme.id }) }, "Its texts");
  const facts = [
    fact("Topics", whole(theme.members.length)),
    fact("First text", state.stream.when(theme.first_time, theme.first_position)),
  ];
  return [
    subjectHeader(theme, range, [h("span.note", {}, `Theme ${theme.id}`), stateBadge(theme), texts], facts),
    streamgraph(range, theme.members),
    news(range, theme),
    topicTable(range, theme.members),
  ];
}
