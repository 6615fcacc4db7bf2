// How the tracker is doing, in a word and at more length.

import { h } from "./dom.js";
import { DAY, MINUTE, SECOND, clamp, lengthOfTime, whole } from "./format.js";
import { state } from "./state.js";

const BACKLOG = 5000;
const RECENT_TALLIES = 1000;
// The pill's tone and text, and what to say at more length.
const HEALTH = {
  active: ["good", "Live"],
  finished: ["idle", "Finished"],
  compiling: ["wait", "Compiling", "The tracker compiles its code, as it must on a first start. That takes about a minute."],
  starting: ["wait", "Starting", "The tracker is starting: it joins its group and loads its state."],
  standby: ["idle", "Standby", "Another instance reads the stream and shows its topics. This one takes over if that one stops."],
  broker_lost: ["bad", "Broker lost", "The tracker can’t reach Kafka. It keeps trying, and goes on by itself."],
  stalled: ["bad", "Stalled", "The tracker’s loop has stopped turning. Restart it if that lasts."],
  disconnected: ["bad", "Connection lost", "The tracker doesn’t answer. This page keeps trying, and shows what it last saw."],
  locked: ["wait", "Token needed"],
};

/** How long the stream has had no text, if that is far longer than its usual pauses. */
function silenceOf(stream) {
  const idle = state.process.idle_seconds[stream.name] * SECOND;
  // The process has not seen the silence from before its start, but the texts' times tell of it.
  const silence = stream.timed && idle > MINUTE ? Math.max(idle, Date.now() - stream.end) : idle;
  const pauses = stream.clock.slice(3).slice(-3 * RECENT_TALLIES).filter((_, index) => index % 3 === 0);
  return silence > clamp(2 * Math.max(...pauses), 15 * MINUTE, Math.max(DAY, 2 * stream.grain)) ? silence : null;
}

export function healthOf() {
  const { trouble, process, stream } = state;
  if (trouble) return HEALTH[trouble];
  if (process.compiling && !Object.keys(process.streams).length) return HEALTH.compiling;
  if (process.state !== "active") return HEALTH[process.state];
  if (process.lag > BACKLOG) return ["wait", `Catching up: ${whole(process.lag)} to go`];
  const silence = stream && silenceOf(stream);
  if (!silence) return HEALTH.active;
  return [
    "wait",
    "Silent",
    `The newest text is ${lengthOfTime(silence)} old. The tracker is running, so look at what sends the texts.`,
  ];
}

export function healthPill() {
  const [tone, name] = healthOf();
  return h(`span.health.${tone}`, { role: "status" }, name);
}

/** A warning above data that has stopped moving. */
export function warning() {
  const [tone, name, explanation] = healthOf();
  return explanation && h(`p.warning.${tone}`, { role: "alert", "data-key": "health" }, h("strong", {}, `${name}. `), explanation);
}
