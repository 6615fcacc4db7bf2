// What emerged, surged or came back: a card for each episode.

import { chosen } from "./address.js";
import { standoutText } from "./breakdown.js";
import { h, switcher } from "./dom.js";
import { episodeSpan, episodesIn, isAlarm, newestFirst, worstFirst } from "./episodes.js";
import { DAY, HOUR, MINUTE, clockOf, colourOf, counted, dayOf, lengthOfTime, whole } from "./format.js";
import { calm, episodeAddress, episodeBadge, episodeText, moreButton, sparkline, written } from "./parts.js";
import { isNarrow, plotWidth } from "./plot.js";
import { go, isRunning, state, unfold } from "./state.js";

const ORDERS = [["newest", "Newest"], ["worst", "Worst"]];

function whenText({ first, worst }, range) {
  const { stream } = state;
  const [start, peak] = [first, worst].map(({ time }) => Date.parse(time));
  const age = Date.now() - peak;
  // "Ago" would mislead on a backlog or an archive.
  if (isRunning() && stream.grain < DAY && age < 48 * HOUR && Math.abs(Date.now() - stream.end) < HOUR) {
    return age < 2 * MINUTE ? "just now" : `${lengthOfTime(age)} ago`;
  }
  const yearOf = (time) => new Date(time).getUTCFullYear();
  const began = stream.when(first.time, first.position, yearOf(range.from) !== yearOf(stream.end));
  if (!stream.timed || !(peak - start >= MINUTE)) return began;
  return dayOf(peak) === dayOf(start) ? `${began}–${clockOf(peak)}` : `${began} – ${dayOf(peak, false)}`;
}

function card(episode, range) {
  const { stream } = state;
  const { subject, worst, at } = episode;
  const reach = Math.max(Math.min(range.to - at, 10 * episodeSpan(stream)), (range.to - range.from) / 40);
  const counts = stream.buckets({ from: at - reach, to: Math.min(at + reach, stream.end) }, 36).countsOf(subject);
  return h(
    `a.card.coloured.${episode.severity}`,
    {
      href: episodeAddress(episode),
      "data-key": `${subject.key}-${episode.notices[0].position}`,
      "data-subject": subject.key,
      style: colourOf(subject.paint),
    },
    h("div.line", {}, episodeBadge(episode), h("span.note", {}, whenText(episode, range))),
    written("h3", subject.name ?? worst.label),
    written("p.quote", worst.example ?? subject.keywords.join(" · ")),
    worst.standout && h("p.standout", {}, standoutText(worst.standout, { brief: true })),
    h("div.line", {}, h("span.note", {}, episodeText(episode)), sparkline(subject.paint, counts)),
  );
}

/** Alarms begin after the starting set, so a stream that is mostly that must not look calm. */
function startingSetNote() {
  const { startingSet, status } = state.stream;
  if (2 * startingSet < status.position) return null;
  const which =
    startingSet < status.position
      ? `The first ${whole(startingSet)} of ${whole(status.position)} texts`
      : `All ${counted(startingSet, "text")}`;
  return h(
    "p.warning.idle",
    {},
    h("strong", {}, `${which} went into the starting set, which raises no alarms. `),
    "Topics that begin part of the way through it show as new. For alarms, lower model.starting_set.",
  );
}

/** Of all topics, or of a theme's. */
export function news(range, theme) {
  const { stream, shown } = state;
  const all = episodesIn(range).filter(({ subject }) => !theme || stream.heir(subject).theme === theme.id);
  const alarms = all.filter(isAlarm);
  const levels = [["alarms", `Alarms ${whole(alarms.length)}`], ["all", `All ${whole(all.length)}`]];
  const level = alarms.length ? chosen("level", levels) : "all";
  const isPresent = isRunning() && range.to >= stream.end;
  const order = chosen("first", isPresent ? ORDERS : ORDERS.toReversed());
  const episodes = (level === "alarms" ? alarms : all).sort(order === "worst" ? worstFirst : newestFirst);
  const across = Math.max(Math.floor(plotWidth() / 275), 1);
  const room = shown.newsRows * (isNarrow() ? 2 : across);
  const title = isPresent ? "What’s new" : "What happened";
  const note = startingSetNote();
  return h(
    "section.news",
    { "data-key": "news", "aria-label": title },
    h(
      "header",
      {},
      h("h2", {}, title),
      h(
        "div.tools",
        {},
        shown.newsRows > 1 && h("button.plain", { "data-key": "fewer", onclick: () => unfold({ newsRows: 1 }) }, "Fewer"),
        episodes.length > room && moreButton("More", ".card", () => unfold({ newsRows: shown.newsRows + 3 }), "inline"),
        episodes.length > 1 && switcher("Cards first", ORDERS, order, (first) => go({ first })),
        alarms.length > 0 && switcher("Severity", levels, level, (level) => go({ level })),
      ),
    ),
    note,
    episodes.length
      ? h(
          "div.cards",
          { style: `--columns: ${Math.min(across, Math.max(episodes.length, 2))}` },
          episodes.slice(0, room).map((each) => card(each, range)),
        )
      : !note && calm("Nothing has emerged or surged in this range."),
  );
}
