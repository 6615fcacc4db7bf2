// The episode that the address names, with the texts that raised each of its alarms.

import { route } from "./address.js";
import { standoutText } from "./breakdown.js";
import { h } from "./dom.js";
import { episodeHolding, episodeSpan, isAlarm } from "./episodes.js";
import { panel, severityBadge, surgeText, written } from "./parts.js";
import { chosenRange } from "./range.js";
import { state } from "./state.js";
import { textList } from "./texts.js";

const MOST_ALARMS = 3;
const HAPPENINGS = { emerged: "It emerged.", revived: "It came back.", hit: "A text matched." };

export const kindOf = (event) => event.type.split(".").at(-1);

/** The reader's range, or else the days of the alarm, or else the subject's life. */
export function subjectRange(subject) {
  const { stream } = state;
  const episode = episodeHolding(subject, route().alarm);
  if (!episode) return chosenRange(stream.lifeOf(subject));
  const span = episodeSpan(stream);
  return chosenRange({
    from: Math.max(episode.start - span / 2, stream.start),
    to: Math.min(episode.start + 4 * span, stream.end),
  });
}

function alarmColumn(event) {
  const { severity, position, label, rate, standout, examples } = event.data;
  return h(
    "div",
    { "data-key": event.id },
    h("p", {}, severityBadge(severity), " ", h("strong", {}, state.stream.when(event.time, position))),
    written("h3", label),
    h("p.note", {}, rate ? `It rose to ${surgeText(rate)}.` : HAPPENINGS[kindOf(event)]),
    standout && h("p.standout", {}, standoutText(standout)),
    textList(examples.toSorted((one, other) => Date.parse(one.time) - Date.parse(other.time))),
  );
}

export function alarmPanel(subject, events) {
  const episode = episodeHolding(subject, route().alarm);
  if (!episode) return null;
  const positions = new Set([route().alarm, ...episode.notices.filter(isAlarm).map(({ position }) => position)]);
  const named = events.filter(({ data }) => data.severity && positions.has(data.position));
  const rank = ({ data }) => [route().alarm, episode.worst.position].includes(data.position);
  const shown = named.toSorted((one, other) => rank(other) - rank(one)).slice(0, MOST_ALARMS);
  if (!shown.length) return null;
  const raised = shown.length > 1 ? "The alarms, and the texts that raised them" : "The alarm, and the texts that raised it";
  const alarms = h("div.alarms", {}, named.filter((each) => shown.includes(each)).map(alarmColumn));
  return panel("alarm", isAlarm(episode) ? raised : "What was noticed", null, null, alarms);
}
