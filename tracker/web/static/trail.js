// Where the reader has been: each page comes back as it was left, with its scroll, its rows and the focus.

import { VIEW_NAMES, address, pageOf, route } from "./address.js";
import { forgetAnswers } from "./answers.js";
import { h } from "./dom.js";
import { pageAddress } from "./range.js";
import { folded, state } from "./state.js";

// The pages that lead here.
let trail = [];

const here = () => ({ ...route(), stream: route().stream ?? state.stream?.name });

/** Call it when the address has changed, before anything is drawn. It returns what to do once that is done. */
export function moved(left) {
  const [from, to] = [{ ...left, stream: left.stream ?? state.stream?.name }, here()];
  if (pageOf(from) === pageOf(to)) return () => to.alarm !== from.alarm && to.alarm != null && arrive(0);
  const link = document.activeElement.closest("a[href]");
  trail.push({
    values: from,
    scroll: scrollY,
    shown: state.shown,
    section: link?.closest("section")?.dataset.key,
    href: link?.getAttribute("href"),
  });
  const index = trail.findIndex(({ values }) => pageOf(values) === pageOf(to));
  const earlier = trail[index];
  const isSubject = (to.topic ?? to.theme ?? to.watch) != null;
  trail = from.stream !== to.stream || !isSubject ? [] : earlier ? trail.slice(0, index) : trail;
  state.shown = earlier?.shown ?? folded();
  forgetAnswers();
  return () => (earlier ? arrive(earlier.scroll, ...wayBack(earlier, from)) : arrive(0));
}

/** The link by which the reader left, or else the row of the subject that was open. */
function wayBack({ section, href }, { topic, theme, watch }) {
  const key = topic ?? (theme != null ? `theme-${theme}` : `watch-${watch}`);
  const [own, row] = [`[href="${CSS.escape(href)}"]`, `[data-subject="${CSS.escape(key)}"]`];
  return [`[data-key="${section}"] a${own}`, `[data-key="${section}"] a${row}`, `td a${row}`];
}

function arrive(scroll, ...selectors) {
  scrollTo(0, scroll);
  const found = [...selectors, "h1"].map((selector) => document.querySelector(`main ${selector}`)).find(Boolean);
  found?.focus({ preventScroll: true });
}

/** To the page before, or to the list that has this subject. */
export function backLink() {
  const before = trail.at(-1)?.values;
  const { view, topic, theme, watch } = before ?? { view: route().watch == null ? null : "watches" };
  const name = (topic ?? theme ?? watch) != null ? "Back" : (VIEW_NAMES.get(view) ?? "All topics");
  return h("a.back", { href: before ? address(before) : pageAddress({ view }) }, `← ${name}`);
}
