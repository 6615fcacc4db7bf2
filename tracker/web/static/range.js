// The chosen range: how the address gives it, the buttons that change it, and the links that keep it.

import { address, route } from "./address.js";
import { ask, field } from "./dialog.js";
import { h, switcher } from "./dom.js";
import { DAY, HOUR, MINUTE, clockOf } from "./format.js";
import { go, isRunning, state } from "./state.js";

const LIVE_SPAN = 30 * DAY;
const TIME_PRESETS = [[HOUR, "1h"], [6 * HOUR, "6h"], [DAY, "1d"], [7 * DAY, "7d"], [30 * DAY, "30d"], [90 * DAY, "90d"]];
const POSITION_PRESETS = [[1e3, "1k"], [1e4, "10k"], [1e5, "100k"], [1e6, "1M"]];

/** The range as the address has it, or null. `last` follows the newest text, and 0 is the whole stream. */
export function givenRange() {
  const { from, to, last } = route();
  return from != null && to != null ? { from, to } : last != null ? { last } : null;
}

export function chosenRange(fallback) {
  const { stream } = state;
  const { from, to, last } = givenRange() ?? fallback ?? { last: stream.timed && isRunning() ? LIVE_SPAN : 0 };
  return last == null ? stream.bounded(from, to) : latest(last);
}

export function latest(last) {
  const { stream } = state;
  if (last <= 0 || last >= stream.end - stream.start) return { from: stream.start, to: stream.end, last: 0 };
  return { ...stream.bounded(stream.end - last, stream.end), last };
}

export function chooseRange({ from, to, last }, options) {
  const { stream } = state;
  if (last == null) {
    ({ from, to } = stream.bounded(from, to));
    if (to >= stream.end) last = from <= stream.start ? 0 : Math.round(to - from);
  }
  go(last == null ? { from: Math.round(from), to: Math.round(to), last } : { from: null, to: null, last }, options);
}

/** An address in this stream that keeps the reader's range. */
export const pageAddress = (values) => address({ stream: state.stream.name, ...givenRange(), ...values });

/** It keeps the range in which the subject was listed. Without one, or with the whole stream, it shows its life. */
export function subjectAddress(subject, range) {
  const kept = range && range.last !== 0 && (range.last ? { last: range.last } : { from: range.from, to: range.to });
  return address({ stream: state.stream.name, ...subject.locator, ...kept });
}

function resized({ from, to }, span) {
  // At the newest text, stay there.
  if (to >= state.stream.end) return { from: to - span, to };
  return { from: (from + to - span) / 2, to: (from + to + span) / 2 };
}

export const zoomed = (range, factor) => resized(range, (range.to - range.from) * factor);

function typedTimes({ from, to }) {
  const timeless = to - from > 2 * DAY || state.stream.grain >= DAY;
  const pair = (name, label, at) =>
    h(
      "div.pair",
      {},
      field(label, { type: "date", name, value: new Date(at).toISOString().slice(0, 10), required: true }),
      field(`${label}: time, if any`, { type: "time", name: `${name}Time`, value: timeless ? "" : clockOf(at) }),
    );
  const moment = (day, time) => Date.parse(`${day}T${time || "00:00"}Z`);
  return {
    note: "Times are UTC. Both ends are included.",
    fields: [pair("from", "From", from), pair("to", "To", to - 1)],
    read: (typed) => [moment(typed.from, typed.fromTime), moment(typed.to, typed.toTime) + (typed.toTime ? MINUTE : DAY)],
  };
}

function typedPositions({ from, to }) {
  const number = (name, label, at) => field(label, { type: "number", name, value: Math.round(at), min: 1, required: true });
  return {
    fields: h("div.pair", {}, number("from", "From text", from + 1), number("to", "To text", to)),
    read: (typed) => [typed.from - 1, +typed.to],
  };
}

function askForRange(range) {
  const { stream } = state;
  const { read, ...form } = (stream.timed ? typedTimes : typedPositions)(range);
  const submit = (typed) => {
    const [from, to] = read(typed);
    if (!(from < to)) throw new Error("The range ends before it starts.");
    if (from >= stream.end || to <= stream.start) {
      throw new Error(`The stream has nothing there. It covers: ${stream.rangeText(stream.start, stream.end)}.`);
    }
    chooseRange({ from: Math.max(from, stream.start), to: Math.min(to, stream.end) });
  };
  ask({ title: "Choose a range", action: "Show", submit, ...form });
}

export function rangeButtons(range, ...others) {
  const { stream } = state;
  const fits = ([span]) => span >= stream.narrowest && span < stream.end - stream.start;
  const presets = [...(stream.timed ? TIME_PRESETS : POSITION_PRESETS).filter(fits).slice(-4), [0, "All"]];
  const choose = (span) => chooseRange(span ? resized(range, span) : { last: 0 });
  const zoom = (name, text, factor) =>
    h("button", { "aria-label": name, title: name, onclick: () => chooseRange(zoomed(range, factor)) }, text);
  return h(
    "div.tools",
    {},
    others,
    switcher("Range", presets, range.last ?? Math.round(range.to - range.from), choose),
    h(
      "div.switcher",
      { "data-key": "zoom" },
      h("button", { onclick: () => askForRange(range) }, stream.timed ? "Dates…" : "Range…"),
      zoom("Zoom out", "−", 2),
      zoom("Zoom in", "+", 0.5),
    ),
  );
}
