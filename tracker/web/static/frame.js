// What surrounds the views: the top bar, and the messages for when there is nothing else to show.

import { address, route } from "./address.js";
import { mayChange } from "./curation.js";
import { field } from "./dialog.js";
import { h, svg } from "./dom.js";
import { DAY, counted } from "./format.js";
import { healthOf, healthPill } from "./health.js";
import { message, words } from "./parts.js";
import { pageAddress } from "./range.js";
import { keepToken, source, tokenFor } from "./source.js";
import { reload, state, stored, visit } from "./state.js";

export const PAGE_TITLE = document.title;

function streamChoice() {
  const names = Object.keys(state.process?.streams ?? {}).sort();
  const current = route().stream ?? state.stream?.name;
  if (!names.length || (names.length === 1 && names[0] === "default" && current === "default")) return null;
  const option = (name) => h("option", { value: name, "data-key": name, selected: name === current }, name);
  const onchange = (event) => visit(address({ stream: event.target.value, view: route().view }));
  const placeholder = !names.includes(current) && h("option", { disabled: true, selected: true }, "Stream");
  return h("select", { "aria-label": "Stream", onchange }, placeholder, names.map(option));
}

export function applyColours(scheme = stored("localStorage", "colours")) {
  if (scheme) document.documentElement.dataset.theme = scheme;
}

function switchColours() {
  const { theme } = document.documentElement.dataset;
  const scheme = (theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches) ? "light" : "dark";
  applyColours(scheme);
  stored("localStorage", "colours", scheme);
}

function tabs() {
  const { process, stream } = state;
  const views = [
    [null, "Topics"],
    process.archive && ["texts", "Texts"],
    process.archive && ["digest", "Digest"],
    (stream.watches.size > 0 || mayChange()) && ["watches", "Watches"],
  ].filter(Boolean);
  const current = route().watch == null ? route().view : "watches";
  const tab = ([view, name]) =>
    h("a", { href: pageAddress({ view }), "data-key": name, "aria-current": view === current && "page" }, name);
  return views.length > 1 && h("nav", { "aria-label": "Views" }, views.map(tab));
}

export function topBar() {
  const { stream } = state;
  const status = stream?.status;
  const figures = status && [
    h("span", {}, counted(status.position, "text")),
    h("span", {}, counted(status.live_topics, "live topic")),
    stream.timed && h("span", {}, `up to ${stream.when(status.time)}${stream.grain < DAY ? " UTC" : ""}`),
  ];
  const logo = svg(
    "svg",
    { viewBox: "0 0 24 24", width: 24, height: 24, "aria-hidden": "true" },
    svg("path", { d: "M1 12C8 12 9 2 15 2s4 5 8 6v4z", fill: "#f08a5d" }),
    svg("path", { d: "M1 12h22v5c-4 0-5 5-10 5S7 13 1 12z", fill: "#4f8fe6" }),
  );
  const moon = svg(
    "svg",
    { viewBox: "0 0 16 16", width: 16, height: 16, "aria-hidden": "true" },
    svg("circle", { cx: 8, cy: 8, r: 6.5, fill: "none", stroke: "currentColor", "stroke-width": 1.5 }),
    svg("path", { d: "M8 1.5a6.5 6.5 0 0 1 0 13z", fill: "currentColor" }),
  );
  return h(
    "header.top",
    {},
    h("a.brand", { href: address({ stream: stream?.name }) }, logo, words(PAGE_TITLE)),
    streamChoice(),
    stream && tabs(),
    h("p.figures.note", {}, figures),
    source.live && healthPill(),
    h("button.plain.theme", { "aria-label": "Switch between light and dark", onclick: switchColours }, moon),
  );
}

export function tokenForm() {
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken("read", new FormData(event.target).get("token").trim());
    reload();
  };
  const token = field("Token", {
    type: "password",
    name: "token",
    required: true,
    autofocus: true,
    autocomplete: "current-password",
  });
  return message(
    "This tracker asks for its token",
    h("p", {}, "It is the setting http.token, and may have changed."),
    h("form.tools", { onsubmit }, token, h("button.primary", {}, "Open")),
    tokenFor("read") && h("p.refusal", { role: "alert" }, "The tracker refused the token that was given last."),
  );
}

export function withoutStream() {
  const [, name, explanation] = healthOf();
  if (explanation) return message(name, h("p", {}, explanation));
  if (Object.keys(state.process.streams).length) {
    const asked = words(`“${route().stream}”`);
    return message("No such stream here", h("p", {}, "There is no stream ", asked, " here. Choose another above."));
  }
  if (state.process.state === "finished") return message("No texts", h("p", {}, "The input held no usable text."));
  return message("Waiting for the first text", h("p", {}, "Topics appear here once texts come in."));
}

export function collecting({ position, starting_texts_needed: needed }) {
  const awaited = `${counted(needed, "more text")} with usable words ${needed === 1 ? "has" : "have"} come`;
  return message(
    "Collecting the starting set",
    h("p", {}, `The first topics are fitted once ${awaited}.`),
    h("progress", { value: position, max: position + needed, "aria-label": "The starting set" }),
    h("p.note", {}, `${counted(position, "text")} so far. The setting is model.starting_set.`),
  );
}
