// What the page has loaded, and how views change what it shows.

import { address, route } from "./address.js";

export const PAGE_ROWS = 20;

/** How far the reader has unfolded a page's lists. */
export const folded = () => ({ rows: PAGE_ROWS, newsRows: 1, eventRows: PAGE_ROWS, wholeTexts: [] });

export const state = {
  process: null,
  stream: null,
  detail: null,
  trouble: null, // "disconnected" or "locked"
  shown: folded(),
  copied: null,
};

export const redraw = () => dispatchEvent(new Event("redraw"));
export const reload = () => dispatchEvent(new Event("reload"));

export function unfold(changes) {
  Object.assign(state.shown, changes);
  redraw();
}

/** Typing replaces the last step of the history, and anything else adds one. */
export function visit(target, { replace = false } = {}) {
  if (target === location.hash) return;
  // In a notebook's frame, a bare "#…" would mean the notebook's own address.
  history[replace ? "replaceState" : "pushState"](null, "", location.href.split("#")[0] + target);
  dispatchEvent(new Event("popstate"));
}

/** Change part of the address. */
export const go = (changes, options) => visit(address({ ...route(), stream: state.stream.name, ...changes }), options);

export const isRunning = () => state.process.state !== "finished";

/** A browser's storage, which it may refuse to a file or a frame. Without a value, this reads. */
export function stored(storage, name, value) {
  try {
    return value === undefined ? window[storage].getItem(name) : window[storage].setItem(name, value);
  } catch {
    return null;
  }
}
