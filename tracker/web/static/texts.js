// Texts from the archive: dated, in pages, and as a file.

import { chosen, route, toggled } from "./address.js";
import { answerTo, pending, periodOf, renewButton } from "./answers.js";
import { h, switcher } from "./dom.js";
import { counted, whole } from "./format.js";
import { calm, moreButton, panel, searchBox, subjectLink, swatch, words, written } from "./parts.js";
import { hitsIn } from "./query.js";
import { givenRange } from "./range.js";
import { searched } from "./search.js";
import { source } from "./source.js";
import { PAGE_ROWS, go, isRunning, redraw, state, unfold } from "./state.js";

const EXCERPT = 420;
const TEXT_ORDERS = [["newest", "Newest"], ["oldest", "Oldest"]];
const MATCHES = [["words", "By words"], ["meaning", "By meaning"]];
const FORMATS = [["csv", "CSV"], ["jsonl", "JSON Lines"]];

const isByMeaning = () => state.process.meanings && chosen("match", MATCHES) === "meaning";

/** The reader's search, as a filter of texts. */
export const textSearch = () => (isByMeaning() ? { about: searched() } : { search: searched() });

function searchTools() {
  const hint = isByMeaning() ? "say what they are about" : 'words, "a phrase", prefix*, -word, this OR that';
  const match = state.process.meanings && switcher("Match", MATCHES, chosen("match", MATCHES), (match) => go({ match }));
  return [searchBox("Search texts", `Search: ${hint}`), match];
}

/** Which texts a page is about. `question` leaves out what moves with the stream, so the answer stays put. */
export function selectionOf(filter, range) {
  const narrowed = { ...filter, where: route().where };
  const isNarrowed = Boolean(searched()) || narrowed.where.length > 0;
  const question = [narrowed, givenRange(), route().alarm];
  return { filter: narrowed, isNarrowed, query: { ...narrowed, ...periodOf(range) }, question };
}

export function conditionButton(name, value, text) {
  const condition = `${name}=${value}`;
  const onclick = () => go({ where: toggled(route().where, condition) });
  const pressed = route().where.includes(condition);
  return h(
    "button.condition",
    { "aria-pressed": `${pressed}`, title: pressed ? "Show the others too" : "Show only these", onclick },
    words(text),
  );
}

/** With the search's words marked. A long text is cut around the first of them. */
function textBody({ id, text }, search) {
  const hits = search ? hitsIn(text, search) : [];
  const isCut = text.length > 1.5 * EXCERPT && !state.shown.wholeTexts.includes(id);
  const start = isCut && hits[0]?.[1] > EXCERPT ? hits[0][0] - EXCERPT / 4 : 0;
  const end = isCut ? start + EXCERPT : text.length;
  const pieces = [start > 0 && "… "];
  let done = start;
  for (const [from, to] of hits.filter(([from, to]) => from >= start && to <= end)) {
    pieces.push(text.slice(done, from), h("mark", {}, text.slice(from, (done = to))));
  }
  const showAll = () => unfold({ wholeTexts: [...state.shown.wholeTexts, id] });
  return written("p", [pieces, text.slice(done, end), isCut && ["… ", h("button.link", { onclick: showAll }, "Show all")]]);
}

/** A text of the archive, or an event's example. */
function textItem(item, { search, withTopic } = {}) {
  const { stream } = state;
  const time = item.timestamp ?? item.time;
  const when = stream.timed ? time && stream.when(time) : item.position && stream.when(null, item.position);
  const topic = withTopic && stream.topics.get(item.topic);
  return h(
    "li",
    { "data-key": item.id, tabindex: -1 },
    item.text && textBody(item, search),
    h(
      "p.about.note",
      {},
      when && h("span.when", {}, when),
      h("span", {}, "id ", h("bdi.id", {}, item.id)),
      topic && h("span", {}, swatch(topic.paint), subjectLink(topic)),
      Object.entries(item.fields ?? {}).map(([name, value]) => conditionButton(name, value, `${name} ${value}`)),
    ),
  );
}

export const distinctTexts = (items) => [...new Map(items.map((each) => [each.id, each])).values()];
export const textList = (items, options) => h("ul.text-list", {}, items.map((item) => textItem(item, options)));

function exportButtons({ query }, answer) {
  const save = async (format) => {
    try {
      const href = URL.createObjectURL(await source.exported({ ...query, format }));
      const name = query.topic != null ? `topic-${query.topic}` : query.theme != null ? `theme-${query.theme}` : "texts";
      h("a", { href, download: `${name}.${format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      answer.mishap = null;
    } catch (error) {
      answer.mishap = `The export failed. ${error.message}`;
    }
    redraw();
  };
  const button = ([format, name]) => h("button", { "aria-label": `Export as ${name}`, onclick: () => save(format) }, `↓ ${name}`);
  return h("div.switcher", { "data-key": "export" }, FORMATS.map(button));
}

/** `expected` is how many the stream's own counts gave when the texts were asked for, where they can tell. */
function gapNote({ total, total_is_exact, carried, archived, expected }) {
  if (carried < archived) {
    const limit = `To stay small, this report carries ${whole(carried)} of ${counted(archived, "text")}, those of alarms first.`;
    return `${limit} Lists, shares and exports cover only those; “tracker texts” has all.`;
  }
  const isShort = source.live && total_is_exact && total < 0.9 * expected - 3;
  return isShort && "The archive lacks some texts of this range: it is bounded by age and size, and may trail the tracker.";
}

function listed(answer, query, isNarrowed, examples) {
  const standIns = !isNarrowed && examples.length > 0 && textList(examples);
  if (!answer.value) return [pending(answer), answer.error && standIns];
  if (answer.value.texts.length) return textList(answer.value.texts, { search: query.search, withTopic: query.topic == null });
  return standIns || calm(isNarrowed ? "No text matches in this range." : "No texts in this range.");
}

async function nextPage(answer) {
  try {
    const page = await answer.load(answer.value.cursor);
    answer.value = { ...page, total: answer.value.total, texts: [...answer.value.texts, ...page.texts] };
  } catch (error) {
    answer.mishap = error.message;
  }
  redraw();
}

/** `examples` stand in where the archive can't answer, or has none of the texts. */
export function textsPanel(title, selection, { expected, examples = [], ownSearch = true }) {
  const { query, question, isNarrowed } = selection;
  const orders = query.about ? [["closest", "Closest"], ...TEXT_ORDERS] : TEXT_ORDERS;
  const order = chosen("order", route().alarm == null || query.about ? orders : orders.toReversed());
  const load = async (cursor) => ({
    ...(await source.texts({ ...query, order, cursor, limit: cursor ? 5 * PAGE_ROWS : PAGE_ROWS })),
    expected: isNarrowed ? 0 : expected,
  });
  const answer = answerTo("texts", [question, order], load, (page) => !page.texts.length);
  const page = answer.value;
  const mayGrow = isRunning() && (query.until ?? query.last_position) == null;
  const count = page && `${whole(page.total)}${page.total_is_exact ? "" : "+"} ${page.total === 1 ? "text" : "texts"}`;
  const gap = page && gapNote(page);
  const conditions = query.where.map((each) => conditionButton(...each.split(/=(.*)/s, 2), `${each.replace("=", " ")} ×`));
  return panel(
    "text-panel",
    title,
    count ? `${count} ${isNarrowed ? "found " : ""}in this range${mayGrow ? " when loaded" : ""}` : "\u00a0",
    h(
      "div.tools",
      {},
      renewButton(answer),
      switcher("Order", orders, order, (order) => go({ order })),
      exportButtons(selection, answer),
    ),
    h("div.tools.filters", {}, ownSearch && searchTools(), conditions),
    answer.mishap && h("p.warning.bad", { role: "alert" }, answer.mishap),
    gap && h("p.warning.idle", {}, gap),
    h("div", { "data-key": "list", "aria-busy": `${answer.busy}` }, listed(answer, query, isNarrowed, examples)),
    page?.cursor != null && !answer.busy && moreButton("Show more", "li", () => nextPage(answer)),
  );
}
