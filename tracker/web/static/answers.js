// Answers that a view asks for as it is drawn. They stay as they are under the reader, until the question changes.

import { h } from "./dom.js";
import { source } from "./source.js";
import { redraw, state } from "./state.js";

// While the reader types, only the last question is sent.
const PAUSE = source.live ? 120 : 0;
const [FIRST_WAIT, LONGEST_WAIT] = [1000, 30_000];
const slots = new Map();
let renewals = 0;

export function renewAnswers() {
  renewals++;
  redraw();
}

export const forgetAnswers = () => slots.clear();

async function fill(name, slot) {
  Object.assign(slot, { busy: true, version: state.stream.version, askedAt: performance.now() });
  await new Promise((resolve) => setTimeout(resolve, slot.value || slot.error ? PAUSE : 0));
  if (slots.get(name) !== slot) return;
  try {
    Object.assign(slot, { value: await slot.load(), error: null });
  } catch (error) {
    Object.assign(slot, { value: null, error });
  }
  slot.busy = false;
  redraw();
}

/**
 * `{value, error, busy, version}` for a question. While a new one is busy, `value` is the answer to the one before.
 * An answer that failed or `isEmpty` is asked for again, since the archive may trail the tracker.
 */
export function answerTo(name, question, load, isEmpty) {
  const key = JSON.stringify([question, state.stream.name, state.stream.run, renewals]);
  const before = slots.get(name);
  const wanting = () => (before.error ? before.error.status !== 400 : isEmpty?.(before.value));
  const isDue = before?.key === key && source.live && !before.busy && performance.now() - before.askedAt > before.wait && wanting();
  if (before?.key !== key || isDue) {
    const wait = isDue ? Math.min(2 * before.wait, LONGEST_WAIT) : FIRST_WAIT;
    slots.set(name, { key, load, wait, value: before?.value, error: before?.error });
    fill(name, slots.get(name));
  }
  return slots.get(name);
}

/** Shown for an answer that has no value. */
export const pending = ({ error }) => (error ? h("p.calm", { role: "alert" }, error.message) : h("p.calm.loading", {}, "Loading…"));

/** Always there on a live page, so that nothing moves when it has something to offer. */
export function renewButton({ version, error }) {
  const isCurrent = version === state.stream.version && !error;
  return (
    source.live && h("button.plain", { "data-key": "renew", "aria-disabled": `${isCurrent}`, onclick: renewAnswers }, "Refresh")
  );
}

/** The API's parameters for a range. One that reaches an end of the stream is open there, unless that end must be closed. */
export function periodOf({ from, to }, { closedStart, closedEnd } = {}) {
  const { name, timed, start, end } = state.stream;
  const edge = (at, open) => (open ? undefined : timed ? new Date(at).toISOString() : Math.round(at));
  const [first, last] = [edge(from, from <= start && !closedStart), edge(to, to >= end && !closedEnd)];
  return timed ? { stream: name, since: first, until: last } : { stream: name, after_position: first, last_position: last };
}
