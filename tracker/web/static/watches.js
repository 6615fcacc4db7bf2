// The list of watches, and the page of one.

import { alarmPanel, subjectRange } from "./alarm.js";
import { barChart } from "./bars.js";
import { breakdownPanel, topicsOfTextsPanel } from "./breakdown.js";
import { addWatchButton, mayChange, removeWatchButton } from "./curation.js";
import { h } from "./dom.js";
import { episodesIn, isAlarm } from "./episodes.js";
import { counted } from "./format.js";
import { calm, columns, episodeAddress, fact, pageHeader, panel, severityBadge, sparkline, subjectHeader, swatch, written } from "./parts.js";
import { chosenRange, rangeButtons, subjectAddress } from "./range.js";
import { state } from "./state.js";
import { selectionOf, textList, textsPanel } from "./texts.js";

const meaningOf = ({ search, examples }) => search || `Texts like: ${examples.join(" · ")}`;

function watchEntry(watch, range, buckets) {
  const alarm = episodesIn(range).findLast((episode) => episode.subject === watch && isAlarm(episode));
  const when = alarm && state.stream.when(alarm.first.time, alarm.first.position);
  return h(
    "li",
    { "data-key": watch.key },
    h("div", {}, h("div.named", {}, swatch(watch.paint), written("a", watch.name, { href: subjectAddress(watch, range), "data-subject": watch.key })), written("p.note", meaningOf(watch))),
    sparkline(watch.paint, buckets.countsOf(watch)),
    h("p.figure", {}, counted(buckets.totalOf(watch), "text")),
    h("p.note", {}, alarm ? [severityBadge(alarm.severity), " ", h("a", { href: episodeAddress(alarm) }, when)] : "No alarm"),
  );
}

export function watchesView() {
  const { stream } = state;
  const range = chosenRange();
  const [watches, buckets] = [[...stream.watches.values()], stream.buckets(range, 90)];
  const how = mayChange() ? "Add one here" : "Set one under “watches” in the config";
  return [
    pageHeader("Watches", addWatchButton("Add a watch"), "Named searches that count their texts, and raise alarms of their own"),
    watches.length
      ? panel("watch-list", "In this range", stream.rangeText(range.from, range.to), rangeButtons(range), h("ul", {}, watches.map((watch) => watchEntry(watch, range, buckets))))
      : calm(`There is no watch yet. ${how}, for a customer’s or a provider’s name, say.`),
  ];
}

export function watchView(watch) {
  const range = subjectRange(watch);
  const selection = selectionOf({ search: watch.search }, range);
  const listed = state.process.archive && watch.search;
  const raisers = [...new Map(watch.events.flatMap(({ data }) => data.examples).map((each) => [each.id, each])).values()].reverse();
  const tools = [h("span.note", {}, watch.configured ? "A watch in the config" : "Watch"), !watch.configured && removeWatchButton(watch)];
  const facts = [fact("Alarms", watch.every_hit ? "On every hit" : "When it surges"), watch.last_time && fact("Last hit", state.stream.when(watch.last_time))];
  return [
    subjectHeader(watch, range, tools, facts),
    alarmPanel(watch, watch.events),
    barChart("Its hits since it was added", watch, range),
    listed
      ? columns(textsPanel("Texts that match", selection, { ownSearch: false }), [breakdownPanel(selection), topicsOfTextsPanel(selection)])
      : columns(
          panel("typical", "Texts of its latest alarms", null, null, raisers.length ? textList(raisers) : calm("It has raised none.")),
          watch.examples.length > 0 && panel("likeness", "It looks for texts like these", null, null, h("ul.text-list", {}, watch.examples.map((each) => written("li", each)))),
        ),
  ];
}
