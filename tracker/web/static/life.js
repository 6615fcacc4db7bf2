// A topic's events in plain words.

import { kindOf } from "./alarm.js";
import { h } from "./dom.js";
import { counted, whole } from "./format.js";
import { chips, episodeAddress, moreButton, panel, severityBadge, surgeText, topicLink, words, written } from "./parts.js";
import { PAGE_ROWS, state, unfold } from "./state.js";
import { textList } from "./texts.js";

function keywordChange(earlier, now) {
  const missing = (from, other) => from.filter((word) => !other.some((each) => each.toLowerCase() === word.toLowerCase()));
  const [added, dropped] = [missing(now, earlier), missing(earlier, now)];
  const tagged = (tag, keywords) => keywords.map((keyword) => written(`${tag}.chip`, keyword));
  return h("p.chips", {}, tagged("ins", added), chips(missing(now, added)), tagged("del", dropped));
}

const firstQuotation = ({ examples }) => examples[0]?.text && written("p.quote", examples[0].text);

const TELLINGS = {
  emerged: (data) => [
    data.initial ? "Found in the starting set" : data.parent == null ? "Emerged" : ["Grew out of ", topicLink(data.parent)],
    h("p.chips", {}, chips(data.keywords)),
  ],
  surged: (data) => [data.rate ? `Rose to ${surgeText(data.rate)}` : "Surged", firstQuotation(data)],
  changed: (data) => ["Its keywords changed", keywordChange(data.earlier_keywords ?? [], data.keywords)],
  merged: (data) => [["Merged into ", topicLink(data.into)]],
  retired: (data) => [data.lifetime ? `Retired after ${counted(data.lifetime.texts, "text")}` : "Retired"],
  revived: (data) => ["Came back", firstQuotation(data)],
  grouped: (data) => [data.theme == null ? "Left its theme" : ["Joined the theme ", words(data.theme_label)]],
  renamed: (data) => [data.name ? ["Named ", words(data.name)] : "Named by its keywords again"],
  muted: () => ["Muted"],
  unmuted: () => ["Unmuted"],
  unmerged: (data) => [["Parted from ", topicLink(data.parent), ", to go on with ", topicLink(data.earlier_topic)]],
};

function lifeEntry(event, topic) {
  const { data } = event;
  const [headline, body] = TELLINGS[kindOf(event)](data);
  const isNews = data.severity && !data.initial;
  const when = state.stream.when(event.time, data.position);
  return h(
    `li.${kindOf(event)}`,
    { "data-key": event.id, tabindex: -1 },
    h(
      "p.note",
      {},
      isNews ? h("a", { href: episodeAddress({ subject: topic, first: data }), title: "The texts that raised it" }, when) : when,
    ),
    h("div", {}, h("p", {}, h("strong", {}, headline), " ", isNews && severityBadge(data.severity)), body),
  );
}

export function life(topic, events) {
  const { eventRows } = state.shown;
  const more = () => unfold({ eventRows: eventRows + 5 * PAGE_ROWS });
  return panel(
    "life",
    "Its life",
    "Newest first",
    null,
    h("ol", {}, events.slice(-eventRows).reverse().map((event) => lifeEntry(event, topic))),
    events.length > eventRows && moreButton(`Show more of the earlier ${whole(events.length - eventRows)}`, "li", more),
  );
}

function oddsText(surprise) {
  const odds = Math.exp(surprise);
  return odds > 1e6 ? "less than once in a million times" : `roughly once in ${whole(+odds.toPrecision(1))} times`;
}

const twoDecimals = (value) => value.toFixed(2);

function reasons({ spread, emergence_threshold, separation, separation_threshold, surprise }) {
  const reason = (claim, figures) => h("li", {}, h("strong", {}, claim), " ", figures);
  const [apart, limit, away, needed] = [spread, emergence_threshold, separation, separation_threshold].map(twoDecimals);
  const alike = `Their distance from each other was ${apart}; up to ${limit} counts as one subject.`;
  const novel = `The nearest known topic was ${away} away; over ${needed} counts as another subject.`;
  return h(
    "ul.reasons",
    {},
    reason("They were alike.", alike),
    separation > separation_threshold && reason("They were new.", novel),
    surprise > 1 && reason("It was hardly chance.", `Unrelated texts would share so many words ${oddsText(surprise)}.`),
  );
}

function birthStory({ time, data }) {
  if (data.initial) {
    const startingSet = `the starting set, the stream’s first ${counted(data.position, "text")}`;
    return `It was one of the subjects of ${startingSet}, where it had ${whole(data.support)}.`;
  }
  const opening = `By ${state.stream.when(time, data.position)}, ${counted(data.support, "text")}`;
  if (data.parent == null) return `${opening} had come that no known topic explained.`;
  return [`${opening} had something in common that `, topicLink(data.parent), " did not explain."];
}

export function birth(events) {
  const why = (...content) => panel("birth", "Why it is a topic", null, null, ...content);
  const event = events.find((each) => kindOf(each) === "emerged");
  if (!event) return why(h("p.note", {}, "Its birth is older than the history that is kept."));
  const { data } = event;
  return why(
    h("p", {}, birthStory(event)),
    data.evidence && !data.initial && reasons(data.evidence),
    data.examples.length > 0 && [h("h3", {}, "Among its first texts"), textList(data.examples.slice(0, 3))],
  );
}
