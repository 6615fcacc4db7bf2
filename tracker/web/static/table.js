// The topics of the range, within their themes, to search and sort.

import { chosen, route, toggled } from "./address.js";
import { h, switcher } from "./dom.js";
import { counted, dayOf, sum, whole } from "./format.js";
import { calm, moreButton, panel, searchBox, sparkline, stateBadge, swatch, textsOf, written } from "./parts.js";
import { pageAddress, subjectAddress } from "./range.js";
import { earlierMatches, matchingTopics, searched } from "./search.js";
import { PAGE_ROWS, go, state, unfold } from "./state.js";
import { grouped, isOpen } from "./themes.js";
import { TREND_HINT, TREND_PARTS, trendOf } from "./trend.js";

const COLUMNS = [
  { column: "label", name: "Topic", sign: 1, value: (row) => row.subject.label },
  { column: "activity", name: "Activity" },
  { column: "texts", name: "Texts", sign: -1, value: (row) => row.texts },
  { column: "trend", name: "Trend", sign: -1, value: (row) => row.trend.rank, title: TREND_HINT },
  { column: "since", name: "Since", sign: -1, value: (row) => row.subject.first_position },
  { column: "status", name: "State", sign: 1, value: (row) => row.subject.state },
];
const SORTABLE = COLUMNS.filter(({ value }) => value);
const STATES = [["all", "All"], ["live", "Live"], ["retired", "Retired"]];
const collator = new Intl.Collator();

const sortName = ({ column, sign }) => `${sign < 0 ? "-" : ""}${column}`;

function chosenSort() {
  const both = SORTABLE.flatMap((each) => [each, { ...each, sign: -each.sign }]);
  return both.find((each) => sortName(each) === route().sort) ?? COLUMNS[2];
}

function sortedRows(subjects, parts) {
  const { value, sign } = chosenSort();
  const rows = subjects.map((subject) => {
    const counts = parts.countsOf(subject);
    return { subject, texts: sum(counts), trend: trendOf(subject, counts, parts) };
  });
  const order = (one, other) => (typeof one === "string" ? collator.compare(one, other) : one - other);
  return rows.sort((one, other) => sign * order(value(one), value(other)) || other.texts - one.texts);
}

function columnHead({ column, name, sign, value, title }) {
  const current = chosenSort();
  const sorted = current.column === column;
  const sort = () => go({ sort: sortName({ column, sign: sorted ? -current.sign : sign }) });
  const direction = sorted && (current.sign > 0 ? "ascending" : "descending");
  return h(`th.${column}`, { scope: "col", title, "aria-sort": direction }, value ? h("button", { onclick: sort }, name) : name);
}

/** A phone has no room for the heads of the columns. */
function sortChoice() {
  const option = (each) =>
    h("option", { value: sortName(each), selected: each.column === chosenSort().column }, `By ${each.name.toLowerCase()}`);
  return h("select.sorting", { "aria-label": "Sort", onchange: ({ target }) => go({ sort: target.value }) }, SORTABLE.map(option));
}

function opener(theme) {
  const onclick = () => go({ open: toggled(route().open, `${theme.id}`) });
  const named = { "aria-expanded": `${isOpen(theme)}`, "aria-label": counted(theme.members.length, "topic") };
  return h("button.opener", { ...named, onclick }, whole(theme.members.length), h("span", {}, " topics"));
}

function labelCell(subject, range) {
  const earlier = earlierMatches(subject);
  const marks = [subject.state === "merged" && stateBadge(subject), subject.muted && stateBadge({ state: "muted" })];
  const link = written("a", subject.label, { href: subjectAddress(subject, range), "data-subject": subject.key });
  return h(
    "td.label",
    {},
    h("div", {}, swatch(subject.paint), link, marks, subject.members && opener(subject)),
    written("p.note", [earlier.length > 0 && h("em", {}, `earlier: ${earlier.join(", ")} · `), subject.keywords.join(" · ")]),
  );
}

function tableRow({ subject, texts, trend }, range, buckets, depth = "") {
  const { stream } = state;
  const since = stream.timed ? dayOf(stream.place(subject.first_time)) : `text ${whole(subject.first_position)}`;
  const elsewhere = texts < 0.5 && `${whole(textsOf(subject))} outside`;
  return h(
    `tr.${subject.kind}-row${depth}`,
    { "data-key": subject.key },
    labelCell(subject, texts >= 0.5 && range),
    h("td.activity", {}, sparkline(subject.paint, buckets.countsOf(subject))),
    h("td.texts", {}, whole(texts), elsewhere && range.last !== 0 && h("p.note", {}, elsewhere)),
    h(`td.trend.${trend.kind}`, {}, trend.text),
    h("td.since", {}, since),
    h("td.status", {}, stateBadge(subject)),
  );
}

export function topicTable(range, among) {
  const { stream, shown } = state;
  const [parts, buckets] = [TREND_PARTS, 60].map((count) => stream.buckets(range, count));
  const only = chosen("only", STATES);
  const listed = (topic) => ["all", topic.state].includes(only) && (searched() || parts.totalOf(topic) >= 0.5);
  const topics = matchingTopics(among).filter(listed);
  const rows = sortedRows(grouped(topics, parts), parts);
  const withMembers = (row) => [
    tableRow(row, range, buckets),
    row.subject.members &&
      isOpen(row.subject) &&
      sortedRows(row.subject.members, parts).map((each) => tableRow(each, range, buckets, ".member")),
  ];
  const more = () => unfold({ rows: shown.rows + 5 * PAGE_ROWS });
  const inTexts = h("a", { href: pageAddress({ view: "texts", search: searched() }) }, "Search the texts");
  const note = searched()
    ? [`${counted(topics.length, "topic")} found, with their texts in this range`, state.process.archive && [" · ", inTexts]]
    : `${counted(topics.length, "topic")} with texts in this range`;
  return panel(
    "topics",
    "Topics",
    note,
    h("div.tools", {}, searchBox("Search topics"), sortChoice(), switcher("State", STATES, only, (only) => go({ only }))),
    h(
      `table.by-${chosenSort().column}`,
      {},
      h("thead", {}, h("tr", {}, COLUMNS.map(columnHead))),
      h("tbody", {}, rows.slice(0, shown.rows).map(withMembers)),
    ),
    !rows.length && calm("No topic matches."),
    rows.length > shown.rows && moreButton(`Show more of the other ${whole(rows.length - shown.rows)}`, "td.label a", more),
  );
}
