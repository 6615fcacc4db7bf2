// Small pieces that several views use.

import { h, svg } from "./dom.js";
import { colourOf, counted, percent, rough } from "./format.js";
import { mound, smoothed } from "./shapes.js";
import { state, topicAddress } from "./state.js";

const KIND_NAMES = { emerged: "New", surged: "Surge", revived: "Back" };

export const isAlarm = ({ severity }) => severity === "medium" || severity === "high";

/** Users' words, kept from reordering the text around them. */
export const words = (text) => h("bdi", {}, text);

export const swatch = (id) => h("span.swatch.coloured", { style: colourOf(id) });

export function topicLink(id) {
  const topic = state.stream.topics.get(id);
  return topic ? h("a", { href: topicAddress(id) }, words(topic.label)) : `topic ${id}`;
}

export const stateBadge = (topic) => h(`span.state.${topic.state}`, {}, topic.state);

export function kindBadge(kind, severity) {
  return h(`span.badge.${severity}`, {}, `${KIND_NAMES[kind]} · ${severity}`);
}

export function surgeText({ observed, expected }) {
  // Against next to nothing, a ratio says nothing.
  const ratio = observed < 100 * expected ? `, ${rough(observed / expected)}× its norm` : "";
  return `${percent(observed)} of all texts${ratio}`;
}

export function noticeText(notice) {
  const topic = state.stream.heir(notice.topic);
  if (notice.observed != null) return surgeText(notice);
  return `${counted(topic.texts, "text")} ${topic.state === "live" ? "so far" : "in all"}`;
}

export function sparkline(id, counts) {
  const [width, height] = [120, 28];
  return svg(
    "svg.sparkline.coloured",
    { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", style: colourOf(id), "aria-hidden": "true" },
    svg("line", { x2: width, y1: height - 0.5, y2: height - 0.5 }),
    svg("path", { d: mound(smoothed(counts, 0.8), width, height) }),
  );
}

export function panel(name, title, note, tools, ...content) {
  const heading = h("header", {}, h("div", {}, h("h2", {}, title), note && h("p.note", {}, note)), tools);
  return h(`section.panel.${name}`, { "data-key": name, "aria-label": title }, heading, content);
}

/** The topics that the search leaves. */
export function matchingTopics() {
  const wanted = state.search.toLowerCase().split(/\s+/).filter(Boolean);
  return [...state.stream.topics.values()].filter((topic) => {
    if (!wanted.length) return topic.state !== "merged";
    const text = `${topic.label} ${topic.keywords.join(" ")}`.toLowerCase();
    return wanted.every((word) => text.includes(word) || word === `#${topic.id}`);
  });
}

export function noticesIn({ from, to }) {
  const { stream } = state;
  return stream.notices.filter((notice) => {
    const at = stream.place(notice.time, notice.position);
    return at >= from && (at <= to || to >= stream.end);
  });
}
