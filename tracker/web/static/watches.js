// The list of watches, and the page of one.

import { alarmPanel, subjectRange } from "./alarm.js";
import { barChart } from "./bars.js";
import { breakdownPanel, topicsOfTextsPanel } from "./breakdown.js";
import { addWatchButton, mayChange, removeWatchButton } from "./curation.js";
import { h } from "./dom.js";
import { episodesIn, isAlarm } from "./episodes.js";
import { counted } from "./format.js";
import { calm, columns, episodeAddress, fact, pageHeader, panel, severityBadge, sparkline } from "./parts.js";
import { subjectHeader, swatch, written } from "./parts.js";
import { chosenRange, rangeButtons, subjectAddress } from "./range.js";
import { state } from "./state.js";
import { distinctTexts, selectionOf, textList, textsPanel } from "./texts.js";

const meaningOf = ({ search, examples }) => search || `Texts like: ${examples.join(" · ")}`;

function watchEntry(watch, range, buckets) {
  const alarm = episodesIn(range).findLast((episode) => episode.subject === watch && isAlarm(episode));
  const when = alarm && h("a", { href: episodeAddress(alarm) }, state.stream.when(alarm.first.time, alarm.first.position));
  const name = written("a", watch.name, { href: subjectAddress(watch, range), "data-subject": watch.key });
  return h(
    "li",
    { "data-key": watch.key },
    h("div", {}, h("div.named", {}, swatch(watch.paint), name), written("p.note", meaningOf(watch))),
    sparkline(watch.paint, buckets.countsOf(watch)),
    h("p.figure", {}, counted(buckets.totalOf(watch), "text")),
    h("p.note", {}, alarm ? [severityBadge(alarm.severity), " ", when] : "No alarm"),
  );
}

export function watchesView() {
  const { stream } = state;
  const range = chosenRange();
  const buckets = stream.buckets(range, 90);
  const entries = [...stream.watches.values()].map((watch) => watchEntry(watch, range, buckets));
  const how = mayChange() ? "Add one here" : "Set one under “watches” in the config";
  return [
    pageHeader("Watches", addWatchButton("Add a watch"), "Named searches that count their texts, and raise alarms of their own"),
    entries.length
      ? panel("watch-list", "Their hits", stream.rangeText(range.from, range.to), rangeButtons(range), h("ul", {}, entries))
      : calm(`There is no watch yet. ${how}, for a customer’s or a provider’s name, say.`),
  ];
}

function searchedTexts({ search }, range) {
  const selection = selectionOf({ search }, range);
  const texts = textsPanel("Texts that match, also from before it was added", selection, { ownSearch: false });
  return columns(texts, [breakdownPanel(selection), topicsOfTextsPanel(selection)]);
}

/** For a watch that the archive can't search for. */
function alarmTexts({ events, examples }) {
  const raisers = distinctTexts(events.toReversed().flatMap(({ data }) => data.examples));
  const models = h("ul.text-list", {}, examples.map((each) => written("li", each)));
  return columns(
    panel("typical", "Texts of its latest alarms", null, null, raisers.length ? textList(raisers) : calm("It has raised none.")),
    examples.length > 0 && panel("likeness", "It looks for texts like these", null, null, models),
  );
}

export function watchView(watch) {
  const range = subjectRange(watch);
  const tools = watch.configured ? h("span.note", {}, "A watch in the config") : removeWatchButton(watch);
  const lastHit = watch.last_time && fact("Last hit", state.stream.when(watch.last_time));
  return [
    subjectHeader(watch, range, tools, fact("Alarms", watch.every_hit ? "On every hit" : "When it surges"), lastHit),
    alarmPanel(watch, watch.events),
    barChart("Its hits since it was added", watch, range),
    state.process.archive && watch.search ? searchedTexts(watch, range) : alarmTexts(watch),
  ];
}
