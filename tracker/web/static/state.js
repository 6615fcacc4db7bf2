// What the page shows. The address holds the part that is worth sharing: stream, topic and range.

import { DAY } from "./format.js";
import { source } from "./source.js";

export const PAGE_ROWS = 20;

export const state = {
  process: null,
  stream: null,
  detail: null,
  connected: true,
  search: "",
  only: "all",
  sort: { column: "texts", sign: -1 },
  rows: PAGE_ROWS,
  leading: "changing",
  newsLevel: "alarms",
  newsRows: 1,
  eventRows: PAGE_ROWS,
  copied: null,
};

export const redraw = () => dispatchEvent(new Event("redraw"));

export function change(changes) {
  Object.assign(state, changes);
  redraw();
}

export function route() {
  const values = new URLSearchParams(location.hash.slice(1));
  const number = (name) => (/^-?\d{1,15}$/.test(values.get(name)) ? Number(values.get(name)) : null);
  const numbers = ["topic", "from", "to", "last"].map((name) => [name, number(name)]);
  return { stream: values.get("stream"), ...Object.fromEntries(numbers) };
}

export function address(values) {
  return `#${new URLSearchParams(Object.entries(values).filter(([, value]) => value != null))}`;
}

export const topicAddress = (topic) => address({ stream: state.stream.name, topic });

/** The chosen range. `last` follows the newest text, and 0 is the whole stream. */
export function chosenRange(fallback) {
  const { stream } = state;
  const { from, to, last } = route();
  if (from != null && to != null) return stream.bounded(from, to);
  if (last == null && fallback) return stream.bounded(fallback.from, fallback.to);
  const span = last ?? (source.live && stream.timed && state.process.state !== "finished" ? 30 * DAY : 0);
  if (span <= 0 || span >= stream.end - stream.start) return { from: stream.start, to: stream.end, last: 0 };
  return { ...stream.bounded(stream.end - span, stream.end), last: span };
}

export function chooseRange({ from, to, last }) {
  const { stream } = state;
  if (last == null) {
    ({ from, to } = stream.bounded(from, to));
    if (to >= stream.end) last = from <= stream.start ? 0 : Math.round(to - from);
  }
  const range = last == null ? { from: Math.round(from), to: Math.round(to) } : { last };
  history.replaceState(null, "", address({ stream: stream.name, topic: route().topic, ...range }));
  redraw();
}
