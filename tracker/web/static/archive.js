// The page of all texts, or of a theme's, to search.

import { barChart } from "./bars.js";
import { breakdownPanel, topicsOfTextsPanel } from "./breakdown.js";
import { addWatchButton } from "./curation.js";
import { h } from "./dom.js";
import { columns, pageHeader, subjectLink } from "./parts.js";
import { chosenRange } from "./range.js";
import { searched } from "./search.js";
import { state } from "./state.js";
import { selectionOf, textSearch, textsPanel } from "./texts.js";

export function archiveView(theme) {
  const range = chosenRange(theme && state.stream.lifeOf(theme));
  const selection = selectionOf({ theme: theme?.id, ...textSearch() }, range);
  const overall = state.stream.buckets(range, 1);
  const expected = theme ? overall.totalOf(theme) : overall.texts[0];
  const watching = selection.query.search && addWatchButton("Watch this search", searched(), "plain");
  return [
    pageHeader(theme ? h("span", {}, "Texts of ", subjectLink(theme)) : "Texts", watching),
    barChart(theme ? "The theme’s texts over time" : "All texts over time", theme, range, { selection, height: 140 }),
    columns(textsPanel(searched() ? "Found" : "All of them", selection, { expected }), [
      breakdownPanel(selection),
      topicsOfTextsPanel(selection),
    ]),
  ];
}
