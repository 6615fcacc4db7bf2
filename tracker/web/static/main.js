// The page's loop: load what the address asks for, draw it, and on a live page look again.

import { route } from "./address.js";
import { h, patch } from "./dom.js";
import { clamp } from "./format.js";
import { PAGE_TITLE, applyColours, topBar } from "./frame.js";
import { content, contentTitle } from "./pages.js";
import { hideTooltip, isDragging } from "./plot.js";
import { source } from "./source.js";
import { redraw, state, visit } from "./state.js";
import { Stream } from "./stream.js";
import { moved } from "./trail.js";

const QUICKEST_POLL = 1000;
const SLOWEST_POLL = 10_000;

let loads = 0;
let visited = route();
let onceDrawn = null;

/** Whether what is loaded is what the address asks for. */
function isLoaded() {
  const { stream, topic } = route();
  return state.stream && [null, state.stream.name].includes(stream) && [null, state.detail?.topic.id].includes(topic);
}

function draw() {
  if (isDragging() || (!state.process && !state.trouble)) return;
  const focused = document.activeElement;
  patch(document.getElementById("app"), [topBar(), h("main", {}, content())]);
  // A row that moves loses the focus.
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
  document.title = [contentTitle(), PAGE_TITLE].filter(Boolean).join(" · ");
}

function drawLoaded() {
  draw();
  onceDrawn?.();
  onceDrawn = null;
}

function defaultStream({ streams }) {
  if (state.stream && Object.hasOwn(streams, state.stream.name)) return state.stream.name;
  return Object.keys(streams).sort((one, other) => streams[other] - streams[one])[0];
}

async function loaded() {
  const asked = route();
  const process = await source.status();
  const name = asked.stream ?? defaultStream(process);
  if (!Object.hasOwn(process.streams, name)) return { process, stream: null, detail: null };
  // A loop that has stalled may hold the lock that the other answers need.
  if (process.state === "stalled") return { process };
  let { stream, detail } = state;
  if (name !== stream?.name || process.versions[name] !== stream.version) {
    const data = await source.overview(name);
    [stream, detail] = [data ? new Stream(data) : null, null];
  }
  if (!stream?.topics.has(asked.topic)) detail = null;
  else if (detail?.topic.id !== asked.topic) detail = await source.topic(name, asked.topic);
  return { process, stream, detail };
}

async function refresh() {
  const load = ++loads;
  const found = await loaded().then(
    (news) => ({ ...news, trouble: null }),
    (error) => ({ trouble: error.status === 401 ? "locked" : "disconnected" }),
  );
  // The reader has gone elsewhere meanwhile.
  if (load !== loads) return;
  Object.assign(state, found);
  // Nothing of another stream stays under this one's address.
  if (![null, state.stream?.name].includes(route().stream)) Object.assign(state, { stream: null, detail: null });
  drawLoaded();
}

async function poll() {
  const started = performance.now();
  if (!document.hidden || !state.process) await refresh();
  if (source.live) setTimeout(poll, clamp(8 * (performance.now() - started), QUICKEST_POLL, SLOWEST_POLL));
}

addEventListener("redraw", draw);
addEventListener("resize", redraw);
addEventListener("reload", refresh);
addEventListener("scroll", hideTooltip);
document.addEventListener("visibilitychange", () => !document.hidden && refresh());

addEventListener("popstate", () => {
  onceDrawn = moved(visited);
  visited = route();
  hideTooltip();
  if (!isLoaded()) return refresh();
  loads++;
  drawLoaded();
});

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  visit(link.getAttribute("href"));
});

addEventListener("keydown", (event) => {
  if (event.target.matches("input, select, textarea") || document.querySelector("dialog")) return;
  if (event.key === "Escape") document.querySelector("a.back")?.click();
  if (event.key === "/" && document.getElementById("search")) {
    event.preventDefault();
    document.getElementById("search").focus();
  }
});

// The browser would scroll before the page is drawn.
history.scrollRestoration = "manual";
applyColours();
poll();
