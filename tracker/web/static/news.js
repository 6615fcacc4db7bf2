// What has just emerged, surged or come back: a card for each topic, newest first.

import { h, switcher } from "./dom.js";
import { DAY, HOUR, MINUTE, colourOf, lengthOfTime, whole } from "./format.js";
import { isAlarm, kindBadge, noticeText, noticesIn, sparkline, words } from "./parts.js";
import { isNarrow, plotWidth } from "./plot.js";
import { source } from "./source.js";
import { change, state, topicAddress } from "./state.js";

function newestPerTopic(notices) {
  const newest = new Map();
  for (const notice of [...notices].reverse()) {
    const topic = state.stream.heir(notice.topic);
    if (topic && !newest.has(topic)) newest.set(topic, notice);
  }
  return [...newest];
}

function ageText(notice) {
  const { stream } = state;
  const age = Date.now() - Date.parse(notice.time);
  // "Ago" would mislead on a backlog or an archive.
  if (!source.live || !(age < 48 * HOUR) || Math.abs(Date.now() - stream.end) > HOUR) {
    const yearOf = (time) => new Date(time).getUTCFullYear();
    return stream.when(notice.time, notice.position, yearOf(notice.time) !== yearOf(stream.end));
  }
  return age < 2 * MINUTE ? "just now" : `${lengthOfTime(age)} ago`;
}

/** A surge in a topic's first days is part of its arrival. */
function kindShown(topic, notice) {
  const { stream } = state;
  const age = stream.place(notice.time, notice.position) - stream.place(topic.first_time, topic.first_position);
  const youth = stream.timed ? Math.min(2 * DAY, (stream.end - stream.start) / 4) : 500;
  return !topic.initial && age < youth ? "emerged" : notice.kind;
}

function card([topic, notice], range) {
  const { stream } = state;
  const at = stream.place(notice.time, notice.position);
  const reach = Math.max(range.to - at, (range.to - range.from) / 40);
  const counts = stream.buckets({ from: at - 2 * reach, to: range.to }, 36).countsOf(topic.id);
  return h(
    `a.card.coloured.${notice.severity}`,
    { href: topicAddress(topic.id), "data-key": topic.id, style: colourOf(topic.id) },
    h("div.line", {}, kindBadge(kindShown(topic, notice), notice.severity), h("span.note", {}, ageText(notice))),
    h("h3", {}, words(notice.label)),
    h("p.quote", { dir: "auto" }, notice.example ?? topic.keywords.join(" · ")),
    h("div.line", {}, h("span.note", {}, noticeText(notice)), sparkline(topic.id, counts)),
  );
}

export function news(range) {
  const notices = noticesIn(range);
  const [alarms, all] = [notices.filter(isAlarm), notices].map(newestPerTopic);
  const level = alarms.length ? state.newsLevel : "all";
  const items = level === "alarms" ? alarms : all;
  const columns = Math.max(Math.floor(plotWidth() / 275), 1);
  const room = state.newsRows * (isNarrow() ? 2 : columns);
  const cards = items.slice(0, room).map((item) => card(item, range));
  const levels = [["alarms", `Alarms ${whole(alarms.length)}`], ["all", `All ${whole(all.length)}`]];
  return h(
    "section.news",
    { "data-key": "news", "aria-label": "What’s new" },
    h(
      "header",
      {},
      h("h2", {}, range.to >= state.stream.end ? "What’s new" : "New in this range"),
      h(
        "div.tools",
        {},
        state.newsRows > 1 && h("button.plain", { "data-key": "fewer", onclick: () => change({ newsRows: 1 }) }, "Fewer"),
        items.length > room && h("button.plain", { onclick: () => change({ newsRows: state.newsRows + 3 }) }, "Earlier"),
        alarms.length > 0 && switcher("Severity", levels, level, (newsLevel) => change({ newsLevel })),
      ),
    ),
    items.length
      ? h("div.cards", { style: `--columns: ${Math.min(columns, Math.max(items.length, 2))}` }, cards)
      : h("p.calm", {}, "Nothing has emerged or surged in this range."),
  );
}
