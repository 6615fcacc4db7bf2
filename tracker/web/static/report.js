// The API's answers, worked out from the blocks of data that a report carries.

import { sum } from "./format.js";
import { parsedSearch, spacedWords } from "./query.js";
import { state } from "./state.js";

export const isReport = document.getElementById("data-status") != null;

const blocks = new Map();

function block(name) {
  if (!blocks.has(name)) blocks.set(name, JSON.parse(document.getElementById(`data-${name}`).textContent));
  return blocks.get(name);
}

const blockOf = (stream, name) => block(`${name}-${block("streams").indexOf(stream)}`);

/** The stream's texts, oldest first, as the API gives them. */
function carriedTexts(stream) {
  const carried = blockOf(stream, "texts");
  carried.texts ??= carried.rows.map(([id, timestamp, text, topic, assigned, position, ...values]) => {
    const fields = carried.fields.map((name, index) => [name, values[index]]).filter(([, value]) => value != null);
    return { id, timestamp, text, topic, assigned, position, at: Date.parse(timestamp), fields: new Map(fields) };
  });
  return carried;
}

function inPeriod({ stream, since, until, after_position, last_position }) {
  const [from, to] = [since, until].map(Date.parse);
  const timely = ({ at }) => (!since || at >= from) && (!until || at < to);
  const placed = ({ position }) => (after_position == null || position > after_position) && !(position > last_position);
  return carriedTexts(stream).texts.filter((text) => timely(text) && placed(text));
}

function searchTest(search) {
  const { needed, unwanted } = parsedSearch(search);
  if (!needed.length) throw new Error("A search needs a word to look for.");
  return (text) => {
    text.spaced ??= spacedWords(text.text ?? "");
    const has = (phrase) => text.spaced.includes(phrase);
    return needed.every((choice) => choice.some(has)) && !unwanted.some(has);
  };
}

function filtered(query) {
  const { topics } = state.stream;
  const wentInto = (id) => id != null && (id === query.topic || wentInto(topics.get(id)?.into));
  const conditions = Map.groupBy(query.where ?? [], (each) => each.split("=")[0]);
  const raisers = query.alarm && state.detail?.events.find(({ id }) => id === query.alarm)?.data.examples.map(({ id }) => id);
  const tests = [
    query.alarm && ((text) => raisers?.includes(text.id)),
    query.topic != null && ((text) => (query.own ? wentInto(text.assigned) : text.topic === query.topic)),
    query.theme != null && ((text) => topics.get(text.topic)?.theme === query.theme),
    ...[...conditions].map(([name, any]) => (text) => text.fields.has(name) && any.includes(`${name}=${text.fields.get(name)}`)),
    query.search && searchTest(query.search),
  ];
  return tests.filter(Boolean).reduce((texts, test) => texts.filter(test), inPeriod(query));
}

/** [value, texts] pairs, most texts first. */
function tallied(texts, valueOf) {
  return [...Map.groupBy(texts, valueOf)].map(([value, each]) => [value, each.length]).sort((one, other) => other[1] - one[1]);
}

/** A spreadsheet would run a cell that begins like a formula. */
const FORMULA = /^(?![-+]?\d+(\.\d+)?$)(?=[\t\r\n]|\s*[-=+@＝＋－＠])/;
const csvCell = (value) => `"${`${value ?? ""}`.replace(FORMULA, "'").replaceAll('"', '""')}"`;

export const reportSource = {
  live: false,
  status: async () => block("status"),
  overview: async (stream) => blockOf(stream, "overview"),
  topic: async (stream, id) => blockOf(stream, "topics")[id],
  digest: async ({ stream }) => blockOf(stream, "digest") ?? Promise.reject(new Error("The archive has no texts of this stream.")),

  async texts({ order, cursor = 0, limit, ...query }) {
    const { rows, archived } = carriedTexts(query.stream);
    const found = order === "newest" ? filtered(query).reverse() : filtered(query);
    const texts = found.slice(cursor, cursor + limit).map((text) => ({ ...text, fields: Object.fromEntries(text.fields) }));
    const next = cursor + limit < found.length ? cursor + limit : null;
    return { texts, cursor: next, total: found.length, total_is_exact: true, carried: rows.length, archived };
  },

  async timeline({ buckets, ...query }) {
    const [from, to] = query.since ? [query.since, query.until].map(Date.parse) : [query.after_position, query.last_position];
    const counts = Array(buckets).fill(0);
    const placeOf = ({ at, position }) => (query.since ? at : position - 1);
    for (const text of filtered(query)) counts[Math.floor(((placeOf(text) - from) * buckets) / (to - from))]++;
    const { rows, archived } = carriedTexts(query.stream);
    return { counts, isPartial: rows.length < archived };
  },

  async breakdown({ top, ...query }) {
    const [own, all] = [filtered(query), inPeriod(query)];
    const fields = carriedTexts(query.stream).fields.map((field) => {
      const valueOf = (text) => text.fields.get(field) ?? null;
      const overall = new Map(tallied(all, valueOf));
      const shares = ([value, texts]) => ({
        value,
        texts,
        share: texts / own.length,
        stream_share: overall.get(value) / all.length,
      });
      const values = tallied(own, valueOf).slice(0, top).map(shares);
      return { field, values, other_texts: own.length - sum(values.map(({ texts }) => texts)) };
    });
    return { texts: own.length, stream_texts: all.length, fields };
  },

  async topicsOfTexts({ limit, ...query }) {
    const found = tallied(filtered(query), (text) => text.topic).filter(([id]) => id != null);
    return { total: found.length, topics: found.slice(0, limit).map(([id, texts]) => ({ id, texts })) };
  },

  async exported({ format, ...query }) {
    const { topics } = state.stream;
    const { fields } = carriedTexts(query.stream);
    const columns = ["id", "timestamp", "text", "topic", "topic_label", "theme"];
    columns.push(...fields.map((name) => (columns.includes(name) ? `fields.${name}` : name)));
    const rows = filtered(query).map((text) => {
      const topic = topics.get(text.topic);
      return [
        text.id,
        text.timestamp,
        text.text,
        text.topic,
        topic?.label,
        topic?.theme,
        ...fields.map((name) => text.fields.get(name)),
      ];
    });
    if (format === "csv") return new Blob(["\ufeff", ...[columns, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`)]);
    return new Blob(
      rows.map((row) => `${JSON.stringify(Object.fromEntries(columns.map((name, index) => [name, row[index] ?? null])))}\n`),
    );
  },
};
