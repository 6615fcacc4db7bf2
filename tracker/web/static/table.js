// The topics of the range, to search and sort.

import { h, switcher } from "./dom.js";
import { counted, dayOf, rough, sum, whole } from "./format.js";
import { matchingTopics, panel, sparkline, stateBadge, swatch, topicLink, words } from "./parts.js";
import { PAGE_ROWS, change, state } from "./state.js";

const TREND_PARTS = 5;
const TREND_HINT = "Its share of the range’s last fifth, against the rest";
const COLUMNS = [
  { column: "label", name: "Topic", sign: 1, value: (row) => row.topic.label },
  { column: "activity", name: "Activity" },
  { column: "texts", name: "Texts", sign: -1, value: (row) => row.texts },
  { column: "trend", name: "Trend", sign: -1, value: (row) => row.trend.score, title: TREND_HINT },
  { column: "since", name: "Since", sign: -1, value: (row) => row.topic.first_position },
  { column: "status", name: "State", sign: 1, value: (row) => row.topic.state },
];
const collator = new Intl.Collator();

/** A topic's share of the last part against the parts before. Within three standard deviations it is steady. */
function trendOf(counts, texts) {
  const [own, late, lateShare] = [sum(counts), counts.at(-1), texts.at(-1) / sum(texts)];
  if (own < 0.5 || !(lateShare > 0 && lateShare < 1)) return { score: 0, kind: "flat", text: "–" };
  const score = (late - own * lateShare) / Math.sqrt(own * lateShare * (1 - lateShare));
  const ratio = late / lateShare / ((own - late) / (1 - lateShare));
  if (own - late < 0.5) return { score, kind: "up", text: "▲ new" };
  if (late < 0.5) return { score, kind: "flat", text: "quiet" };
  if (Math.abs(score) < 3 || Math.abs(Math.log(ratio)) < 0.2) return { score, kind: "flat", text: "steady" };
  if (ratio > 1) return { score, kind: "up", text: `▲ ${rough(ratio)}×` };
  return { score, kind: "down", text: `▼ ${Math.round(100 - 100 * ratio)}%` };
}

function rowsOf(range) {
  const parts = state.stream.buckets(range, TREND_PARTS);
  const rows = [];
  for (const topic of matchingTopics()) {
    if (state.only !== "all" && topic.state !== state.only) continue;
    const counts = parts.countsOf(topic.id);
    if (sum(counts) >= 0.5 || state.search.trim()) rows.push({ topic, texts: sum(counts), trend: trendOf(counts, parts.texts) });
  }
  const { value } = COLUMNS.find(({ column }) => column === state.sort.column);
  const order = (one, other) => (typeof one === "string" ? collator.compare(one, other) : one - other);
  return rows.sort((one, other) => state.sort.sign * order(value(one), value(other)) || other.texts - one.texts);
}

function columnHead({ column, name, sign, value, title }) {
  const sorted = state.sort.column === column;
  const sort = () => change({ sort: { column, sign: sorted ? -state.sort.sign : sign } });
  const direction = sorted && (state.sort.sign > 0 ? "ascending" : "descending");
  return h(`th.${column}`, { scope: "col", title, "aria-sort": direction }, value ? h("button", { onclick: sort }, name) : name);
}

function tableRow({ topic, texts, trend }, buckets) {
  const since = state.stream.timed ? dayOf(state.stream.place(topic.first_time)) : `text ${whole(topic.first_position)}`;
  return h(
    "tr",
    { "data-key": topic.id },
    h("td.label", {}, h("div", {}, swatch(topic.id), topicLink(topic.id)), h("p.note", {}, words(topic.keywords.join(" · ")))),
    h("td.activity", {}, sparkline(topic.id, buckets.countsOf(topic.id))),
    h("td.texts", {}, whole(texts)),
    h(`td.trend.${trend.kind}`, {}, trend.text),
    h("td.since", {}, since),
    h("td.status", {}, stateBadge(topic)),
  );
}

export function topicTable(range) {
  const rows = rowsOf(range);
  const buckets = state.stream.buckets(range, 60);
  const search = h("input", {
    type: "search",
    id: "search",
    value: state.search,
    placeholder: "Search topics",
    "aria-label": "Search topics",
    "aria-keyshortcuts": "/",
    oninput: (event) => change({ search: event.target.value, rows: PAGE_ROWS }),
  });
  const states = [["all", "All"], ["live", "Live"], ["retired", "Retired"]];
  const more = () => change({ rows: state.rows + 5 * PAGE_ROWS });
  return panel(
    "topics",
    "Topics",
    `${counted(rows.length, "topic")} ${state.search.trim() ? "found" : "with texts in this range"}`,
    h("div.tools", {}, search, switcher("State", states, state.only, (only) => change({ only, rows: PAGE_ROWS }))),
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, COLUMNS.map(columnHead))),
      h("tbody", {}, rows.slice(0, state.rows).map((row) => tableRow(row, buckets))),
    ),
    !rows.length && h("p.calm", {}, "No topic matches."),
    rows.length > state.rows && h("button.plain.more", { onclick: more }, `Show more of the other ${whole(rows.length - state.rows)}`),
  );
}
