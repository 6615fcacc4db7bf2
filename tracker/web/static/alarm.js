// The episode that the address names, with the texts that raised each of its alarms.

import { route } from "./address.js";
import { answerTo } from "./answers.js";
import { standoutText } from "./breakdown.js";
import { h } from "./dom.js";
import { episodeHolding, episodeSpan, isAlarm } from "./episodes.js";
import { panel, severityBadge, subjectLink, surgeText, written } from "./parts.js";
import { chosenRange } from "./range.js";
import { source } from "./source.js";
import { state } from "./state.js";
import { textList } from "./texts.js";

const MOST_ALARMS = 3;
const HAPPENINGS = { emerged: "It emerged.", revived: "It came back.", hit: "A text matched." };

export const kindOf = (event) => event.type.split(".").at(-1);

/** The reader's range, or else the days of the alarm, or else the subject's life. A watch's texts may be older than it. */
export function subjectRange(subject) {
  const { stream } = state;
  const episode = episodeHolding(subject, route().alarm);
  if (!episode) return chosenRange(subject.kind === "watch" ? null : stream.lifeOf(subject));
  const span = episodeSpan(stream);
  return chosenRange({
    from: Math.max(episode.start - span / 2, stream.start),
    to: Math.min(episode.start + 4 * span, stream.end),
  });
}

/** A topic that is born later may take over an alarm's texts, and the story then goes on there. */
function whereabouts({ id, data }, subject, column) {
  const { stream, process } = state;
  if (!process.archive || subject.kind !== "topic") return null;
  const load = async () => {
    const { texts } = await source.texts({ stream: stream.name, alarm: id, order: "oldest", limit: 1000 });
    const raisers = texts.filter((text) => data.examples.some((example) => example.id === text.id));
    return raisers.map(({ topic }) => topic);
  };
  const { value, busy } = answerTo(`alarm-${column}`, id, load);
  if (busy || !value) return null;
  const homes = Map.groupBy(value, (topic) => stream.topics.has(topic) && stream.heir(stream.topics.get(topic)));
  const [home, moved] = [...homes].find(([, texts]) => 2 * texts.length > data.examples.length) ?? [];
  if (!home || home === stream.heir(subject)) return null;
  const which = moved.length < data.examples.length ? "Most of these texts" : "These texts";
  return h("p.moved", {}, `${which} are now in `, subjectLink(home), ".");
}

function alarmColumn(event, subject, column) {
  const { severity, position, label, rate, standout, examples } = event.data;
  return h(
    "div",
    { "data-key": event.id },
    h("p", {}, severityBadge(severity), " ", h("strong", {}, state.stream.when(event.time, position))),
    written("h3", label),
    h("p.note", {}, rate ? `It rose to ${surgeText(rate)}.` : HAPPENINGS[kindOf(event)]),
    standout && h("p.standout", {}, standoutText(standout)),
    textList(examples.toSorted((one, other) => Date.parse(one.time) - Date.parse(other.time))),
    whereabouts(event, subject, column),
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
  const inOrder = named.filter((each) => shown.includes(each));
  const alarms = h("div.alarms", {}, inOrder.map((event, column) => alarmColumn(event, subject, column)));
  return panel("alarm", isAlarm(episode) ? raised : "What was noticed", null, null, alarms);
}
