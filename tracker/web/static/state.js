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

/** Change part of the address. Typing replaces the last step of the history, and anything else adds one. */
export function go(changes, { replace = false } = {}) {
  const target = address({ ...route(), stream: state.stream.name, ...changes });
  if (target === location.hash) return;
  history[replace ? "replaceState" : "pushState"](null, "", target);
  dispatchEvent(new Event("popstate"));
}

export const isRunning = () => state.process.state !== "finished";

/** A browser's storage, which it may refuse to a file or a frame. Without a value, this reads. */
export function stored(storage, name, value) {
  try {
    return value === undefined ? window[storage].getItem(name) : window[storage].setItem(name, value);
  } catch {
    return null;
  }
}
