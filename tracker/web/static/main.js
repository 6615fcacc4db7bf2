// The page's loop: load what the address asks for, draw it, and on a live page look again.

import { h, patch } from "./dom.js";
import { clamp } from "./format.js";
import { collecting, message, titleOf, topBar, warning, withoutStream } from "./frame.js";
import { news } from "./news.js";
import { hideTooltip, isDragging } from "./plot.js";
import { source } from "./source.js";
import { PAGE_ROWS, address, chosenRange, redraw, route, state } from "./state.js";
import { Stream } from "./stream.js";
import { streamgraph } from "./streamgraph.js";
import { topicTable } from "./table.js";
import { topicView } from "./topic.js";

const QUICKEST_POLL = 1000;
const SLOWEST_POLL = 10_000;

// Where the reader left the overview.
let overview = { stream: null, address: "", scroll: 0 };
let loads = 0;

function content() {
  const { stream, detail } = state;
  const { topic } = route();
  if (!stream) return withoutStream();
  if (topic != null) {
    const href = overview.stream === stream.name ? overview.address : address({ stream: stream.name });
    const unknown = () => message(`No topic ${topic}`, h("p", {}, "This stream never had it, or has forgotten it."));
    const answered = state.connected && state.process.state !== "stalled";
    const view = detail?.topic.id === topic ? topicView(detail) : answered && unknown();
    return [warning(), h("a.back", { href }, "← All topics"), view];
  }
  if (stream.status.starting_texts_needed > 0 && !stream.topics.size && state.process.state !== "finished") {
    return [warning(), collecting(stream.status)];
  }
  const range = chosenRange();
  return [warning(), news(range), streamgraph(range), topicTable(range)];
}

function draw() {
  if (isDragging() || (!state.process && state.connected)) return;
  const focused = document.activeElement;
  patch(document.getElementById("app"), [topBar(), h("main", {}, content())]);
  // A row that moves loses the focus.
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
  document.title = titleOf();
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
  const moved = process.streams[name] !== stream?.status.position || process.state !== state.process?.state;
  if (name !== stream?.name || moved) {
    const data = await source.overview(name);
    [stream, detail] = [data ? new Stream(data) : null, null];
  }
  if (!stream?.topics.has(asked.topic)) detail = null;
  else if (detail?.topic.id !== asked.topic) detail = await source.topic(name, asked.topic);
  return { process, stream, detail };
}

async function refresh() {
  const load = ++loads;
  let found;
  try {
    found = { ...(await loaded()), connected: true };
  } catch {
    found = { connected: false };
  }
  // The reader has gone elsewhere meanwhile.
  if (load !== loads) return;
  Object.assign(state, found);
  redraw();
}

async function poll() {
  const started = performance.now();
  if (!document.hidden || !state.process) await refresh();
  if (source.live) setTimeout(poll, clamp(8 * (performance.now() - started), QUICKEST_POLL, SLOWEST_POLL));
}

addEventListener("redraw", draw);
addEventListener("resize", draw);

addEventListener("hashchange", async ({ oldURL }) => {
  const left = new URL(oldURL).hash;
  if (state.stream && !new URLSearchParams(left.slice(1)).has("topic")) {
    overview = { stream: state.stream.name, address: left || address({ stream: state.stream.name }), scroll: scrollY };
  }
  state.eventRows = PAGE_ROWS;
  hideTooltip();
  await refresh();
  scrollTo(0, route().topic == null && overview.stream === state.stream?.name ? overview.scroll : 0);
  document.querySelector(".subject h1")?.focus({ preventScroll: true });
});

addEventListener("keydown", (event) => {
  if (event.target.matches("input, select")) return;
  if (event.key === "Escape") document.querySelector("a.back")?.click();
  if (event.key === "/" && document.getElementById("search")) {
    event.preventDefault();
    document.getElementById("search").focus();
  }
});

poll();
