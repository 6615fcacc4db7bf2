// Small pieces that several views use.

import { address, route } from "./address.js";
import { h, svg } from "./dom.js";
import { kindOfEpisode } from "./episodes.js";
import { colourOf, counted, percent, rough, sum, whole } from "./format.js";
import { chosenRange, givenRange, subjectAddress } from "./range.js";
import { mound, smoothed } from "./shapes.js";
import { go, redraw, state } from "./state.js";
import { textsBetween } from "./stream.js";

const KIND_NAMES = { emerged: "New", surged: "Surge", revived: "Back", watch: "Watch" };

/** Users' words, kept from reordering the text around them. */
export const words = (text) => h("bdi", {}, text);
/** Users' words as a block of their own, which runs, and is cut, in their direction. */
export const written = (selector, text, attributes) => h(selector, { dir: "auto", ...attributes }, text);

export const swatch = (paint) => h("span.swatch.coloured", { style: colourOf(paint) });
export const chips = (keywords) => keywords.map((keyword) => h("bdi.chip", {}, keyword));
export const calm = (...content) => h("p.calm", {}, content);

/** It keeps the reader's range, if the subject has texts there. */
export function subjectLink(subject) {
  const range = givenRange() && chosenRange();
  const kept = range && state.stream.buckets(range, 1).totalOf(subject) >= 0.5 ? range : null;
  return h("a", { href: subjectAddress(subject, kept) }, words(subject.label));
}

export const topicLink = (id) => (state.stream.topics.has(id) ? subjectLink(state.stream.topics.get(id)) : `topic ${id}`);

export function episodeAddress({ subject, first }) {
  const alarm = first.initial ? null : first.position;
  return address({ stream: state.stream.name, ...subject.locator, alarm, ...givenRange() });
}

export const stateBadge = ({ state: name }) => h(`span.state.${name}`, {}, name);
export const severityBadge = (severity, text = severity) => h(`span.badge.${severity}`, {}, text);
export const episodeBadge = (episode) =>
  severityBadge(episode.severity, `${KIND_NAMES[kindOfEpisode(episode)]} · ${episode.severity}`);

export function surgeText({ observed, expected }) {
  // Against next to nothing, a ratio says nothing.
  const ratio = observed < 100 * expected ? `, ${rough(observed / expected)}× its norm` : "";
  return `${percent(observed)} of all texts${ratio}`;
}

export const textsOf = (subject) => sum(textsBetween(subject, [0, state.stream.status.position]));

export function episodeText({ subject, worst }) {
  if (worst.observed != null) return surgeText(worst);
  return `${counted(textsOf(subject), "text")} ${subject.state === "live" ? "so far" : "in all"}`;
}

export function episodeTooltip(episode) {
  return [
    h("p", {}, episodeBadge(episode), ` ${state.stream.when(episode.first.time, episode.first.position)}`),
    written("strong", episode.worst.label),
    h("p.note", {}, episodeText(episode)),
  ];
}

export function sparkline(paint, counts) {
  const [width, height] = [120, 28];
  return svg(
    "svg.sparkline.coloured",
    { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", style: colourOf(paint), "aria-hidden": "true" },
    svg("line", { x2: width, y1: height - 0.5, y2: height - 0.5 }),
    svg("path", { d: mound(smoothed(counts, 0.8), width, height) }),
  );
}

export function panel(name, title, note, tools, ...content) {
  const heading = h("header", {}, h("div", {}, h("h2", {}, title), note && h("p.note", {}, note)), tools);
  return h(`section.panel.${name}`, { "data-key": name, "aria-label": title }, heading, content);
}

export const columns = (wide, narrow) => h("div.columns", { "data-key": "columns" }, h("div", {}, wide), h("div", {}, narrow));

export function pageHeader(title, tools, note) {
  const heading = h("div", {}, h("h1", { tabindex: -1 }, title), note && h("p.note", {}, note));
  return h("section.subject", { "data-key": "heading" }, h("header", {}, heading, h("div.tools", {}, tools)));
}

export const message = (title, ...content) => h("section.panel.message", {}, h("h1", { tabindex: -1 }, title), content);

/** A button that lengthens the list of its section, and leaves the focus on the first new item. */
export function moreButton(text, items, lengthen, kind = "more") {
  const onclick = async (event) => {
    const section = event.target.closest("section");
    const before = section.querySelectorAll(items).length;
    await lengthen();
    section.querySelectorAll(items)[before]?.focus();
  };
  return h(`button.plain.${kind}`, { "data-key": "more", onclick }, text);
}

export function searchBox(name, placeholder = name) {
  // The first letter is a step in the history, and the rest belong to it.
  const oninput = ({ target }) => go({ search: target.value || null }, { replace: route().search != null });
  const labels = { placeholder, "aria-label": name, "aria-keyshortcuts": "/" };
  return h("input", { type: "search", id: "search", dir: "auto", maxlength: 200, value: route().search ?? "", ...labels, oninput });
}

export function copyButton() {
  const onclick = async () => {
    const link = location.href;
    try {
      await navigator.clipboard.writeText(link);
      state.copied = link;
      redraw();
    } catch {
      // Browsers keep the clipboard from pages on plain HTTP.
      prompt("The link to this view:", link);
    }
  };
  return h("button.plain", { "data-key": "copy", onclick }, state.copied === location.href ? "Copied" : "Copy link");
}

export const fact = (name, value) => h("div", { "data-key": name }, h("dt", {}, name), h("dd", {}, value));

/** The head of a subject's page. Where the range leaves some of its texts out, it gives both counts. */
export function subjectHeader(subject, range, tools, ...facts) {
  const [inRange, inAll] = [state.stream.buckets(range, 1).totalOf(subject), textsOf(subject)];
  const texts =
    inAll - inRange < 0.5
      ? fact("Texts", whole(inAll))
      : [fact("Texts in this range", whole(inRange)), fact("In all", whole(inAll))];
  return h(
    "section.subject",
    { "data-key": "subject" },
    h(
      "header",
      {},
      h("h1", { tabindex: -1 }, swatch(subject.paint), words(subject.label)),
      h("div.tools", {}, tools, copyButton()),
    ),
    h("p.chips", {}, chips(subject.keywords)),
    h("dl.facts", {}, texts, facts),
  );
}
