// What both charts share: the axis, the markers, zoom by pointer and keyboard, and the tooltip.

import { patch, svg } from "./dom.js";
import { DAY, HOUR, MINUTE, SECOND, clamp, clockOf, dayOf, monthOf, whole } from "./format.js";
import { chooseRange, zoomed } from "./range.js";
import { mound, smoothed } from "./shapes.js";
import { state } from "./state.js";

export const AXIS_HEIGHT = 24;
export const MARKER_HEIGHT = 20;
const MAP_HEIGHT = 30;
const TICK_ROOM = 68;
export const ROUND_TIMES = [
  ...[1, 5, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14].map((count) => count * DAY),
];

export const isNarrow = () => innerWidth < 700;
/** The inside of a panel, as page.css lays it out. */
export const plotWidth = () => Math.max(document.getElementById("app").clientWidth - (isNarrow() ? 50 : 90), 100);

export function roundNumber(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return [1, 2, 5, 10].map((factor) => factor * power).find((value) => value >= least);
}

function ticksOf({ from, to }, width) {
  const least = Math.max(((to - from) * TICK_ROOM) / width, state.stream.grain);
  const step = state.stream.timed ? ROUND_TIMES.find((each) => each >= least) : roundNumber(least);
  const ticks = [];
  if (!step) {
    const months = [1, 2, 3, 6].find((count) => count * 30 * DAY >= least) ?? 12 * roundNumber(least / 365 / DAY);
    const year = new Date(from).getUTCFullYear();
    for (let month = 0, at; (at = Date.UTC(year, month)) <= to; month += months) ticks.push([at, monthOf(at)]);
    return ticks.filter(([at]) => at >= from);
  }
  const monday = state.stream.timed && step >= 7 * DAY ? 4 * DAY : 0;
  for (let at = Math.ceil((from - monday) / step) * step + monday; at <= to; at += step) {
    if (!state.stream.timed) ticks.push([at, whole(at)]);
    else ticks.push([at, at % DAY ? clockOf(at, step < MINUTE) : dayOf(at, false)]);
  }
  return ticks;
}

export const pixelOf = (at, { from, to }, width) => ((at - from) / (to - from)) * width;

/** A sign above the chart for an event: a triangle for a birth or revival, a diamond for the rest. */
export function marker(x, kind, attributes) {
  const shape = ["emerged", "revived"].includes(kind) ? "m-5.5,-5 11,0 -5.5,10z" : "m0,-6 5,6 -5,6 -5,-6z";
  return svg("path.marker", { d: `M${clamp(x, 5, plotWidth() - 5).toFixed(1)},9${shape}`, ...attributes });
}

export function hideTooltip() {
  document.getElementById("tooltip").hidden = true;
}

function showTooltip(content, x, y) {
  const tooltip = document.getElementById("tooltip");
  tooltip.hidden = !content;
  if (!content) return;
  patch(tooltip, content.filter(Boolean));
  const left = x + 16 + tooltip.offsetWidth < innerWidth - 20 ? x + 16 : Math.max(x - 16 - tooltip.offsetWidth, 4);
  tooltip.style.cssText = `left: ${left}px; top: ${Math.min(y + 16, innerHeight - tooltip.offsetHeight - 4)}px`;
}

const panned = ({ from, to }, share) => ({ from: from + (to - from) * share, to: to + (to - from) * share });

function steer(event, range) {
  const moves = {
    ArrowLeft: panned(range, -0.25),
    ArrowRight: panned(range, 0.25),
    "+": zoomed(range, 0.5),
    "=": zoomed(range, 0.5),
    "-": zoomed(range, 2),
    0: { last: 0 },
  };
  if (!moves[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  chooseRange(moves[event.key], { replace: event.repeat });
}

// It outlives the elements' handlers, which each redraw replaces.
let drag = null;
export const isDragging = () => drag !== null;

/**
 * Handlers with which a drag across an SVG chooses a range within `extent`.
 * `swept` gives the range for the places where the drag began and where it is.
 */
function dragging(extent, width, { swept, click, hover }) {
  const xOf = (event) => clamp(event.clientX - event.currentTarget.getBoundingClientRect().left, 0, width);
  const placeOf = (x) => extent.from + (x / width) * (extent.to - extent.from);
  const rangeOf = (event) => swept(placeOf(drag.x), placeOf(xOf(event)));
  const select = (event, range) => {
    const [left, right] = [range.from, range.to].map((at) => pixelOf(at, extent, width));
    event.currentTarget.querySelector(".selection").style.cssText = `x: ${left}px; width: ${right - left}px`;
  };
  const tell = (event, target) => showTooltip(hover?.(target, placeOf(xOf(event))), event.clientX, event.clientY);
  const end = (event) => {
    drag = null;
    select(event, { from: extent.from, to: extent.from });
    hideTooltip();
  };
  return {
    onpointerdown(event) {
      if (event.button) return;
      drag = { x: xOf(event), target: event.target };
      event.currentTarget.setPointerCapture(event.pointerId);
      hideTooltip();
    },
    onpointermove: (event) => (drag ? select(event, rangeOf(event)) : tell(event, event.target)),
    onpointerup(event) {
      if (!drag) return;
      const [{ x, target }, range] = [drag, rangeOf(event)];
      end(event);
      if (Math.abs(xOf(event) - x) > 6) return chooseRange(range);
      // A finger can't hover, so its tap tells what is there.
      tell(event, target);
      click?.(target, placeOf(x));
    },
    onpointercancel: end,
    onpointerleave: (event) => event.pointerType !== "touch" && hideTooltip(),
  };
}

/** A chart of the range with its axis. `hover` gives the tooltip's content for an element and a place. */
export function plot({ range, height, description, hover, click }, ...content) {
  const width = plotWidth();
  const tick = ([at, text]) => {
    const x = pixelOf(at, range, width).toFixed(1);
    const anchor = x < 22 ? "start" : x > width - 22 ? "end" : "middle";
    return [
      svg("line", { x1: x, x2: x, y1: MARKER_HEIGHT, y2: height - AXIS_HEIGHT + 4 }),
      svg("text", { x, y: height - 6, "text-anchor": anchor }, text),
    ];
  };
  const access = { tabindex: 0, role: "img", "aria-label": `${description} Plus and minus zoom, arrows move, 0 shows all.` };
  const swept = (began, at) => ({ from: Math.min(began, at), to: Math.max(began, at) });
  return svg(
    "svg.plot",
    { width, height, ...access, onkeydown: (event) => steer(event, range), ...dragging(range, width, { swept, hover, click }) },
    svg("g.axis", {}, ticksOf(range, width).map(tick)),
    content,
    svg("rect.selection", { height: height - AXIS_HEIGHT }),
  );
}

/** The whole stream in small, on which the chosen range can be moved. It shows one subject's texts, or all. */
export function rangeMap(range, subject) {
  const { stream } = state;
  if (range.last === 0) return null;
  const [width, extent] = [plotWidth(), { from: stream.start, to: stream.end }];
  const buckets = stream.buckets(extent, Math.ceil(width / 4));
  const [left, right] = [range.from, range.to].map((at) => pixelOf(at, extent, width));
  const swept = (began, at) => {
    const held = began >= range.from && began <= range.to ? began : (range.from + range.to) / 2;
    return stream.bounded(range.from + at - held, range.to + at - held);
  };
  const click = (target, at) => chooseRange(swept(at, at));
  return svg(
    "svg.map",
    { width, height: MAP_HEIGHT, "aria-hidden": "true", ...dragging(extent, width, { swept, click }) },
    svg("path", { d: mound(smoothed(subject ? buckets.countsOf(subject) : buckets.texts, 1), width, MAP_HEIGHT) }),
    svg("rect.chosen", { x: left, y: 0.5, width: Math.max(right - left, 3), height: MAP_HEIGHT - 1, rx: 3 }),
    svg("rect.selection", { height: MAP_HEIGHT }),
  );
}
