// What a selection of texts is made of: its kept fields' values, and its topics.

import { answerTo } from "./answers.js";
import { h } from "./dom.js";
import { colourOf, counted, highest, percent, whole } from "./format.js";
import { panel, subjectLink, words, written } from "./parts.js";
import { source } from "./source.js";
import { state } from "./state.js";
import { conditionButton } from "./texts.js";

const TOP = 8;

/** A named bar, with a `share` of the full length. `mark` is a share to set it against. */
function shareRow(name, figures, share, { mark, style, standsOut }) {
  const bar = h(
    "div.bar",
    { "aria-hidden": "true" },
    h("i", { style: `width: ${100 * share}%` }),
    mark != null && h("u", { style: `left: ${100 * mark}%` }),
  );
  return h(
    `li${style ? ".coloured" : ""}${standsOut ? ".stands-out" : ""}`,
    { style },
    h("div.line", {}, name, h("span.figure", {}, figures)),
    bar,
  );
}

export function standoutText({ field, value, share, stream_share }, { brief } = {}) {
  const usual = `, against ${percent(stream_share)}${brief ? "" : " of all texts"}`;
  return [`${percent(share)} on `, h("strong", {}, words(field), " ", words(value)), usual];
}

export function breakdownPanel({ query, question }) {
  const { value: found } = answerTo("breakdown", question, () => source.breakdown({ ...query, top: TOP }), ({ texts }) => !texts);
  if (!found?.texts || !found.fields.length) return null;
  const isAll = found.texts === found.stream_texts;
  const fieldShares = ({ field, values, other_texts }) => {
    const longest = highest(values.flatMap(({ share, stream_share }) => [share, stream_share]));
    const row = ({ value, texts, share, stream_share, stands_out }) =>
      shareRow(
        value == null ? h("span.note", {}, "not given") : conditionButton(field, value, value),
        [
          h("strong", { title: counted(texts, "text") }, percent(share)),
          !isAll && h("span.note", {}, ` against ${percent(stream_share)}`),
        ],
        share / longest,
        { mark: isAll ? null : stream_share / longest, standsOut: stands_out },
      );
    return [
      written("h3", field),
      h("ul.shares", {}, values.map(row)),
      other_texts > 0 && h("p.note", {}, `and ${counted(other_texts, "text")} with other values`),
    ];
  };
  const note = isAll ? "Shares of all texts in this range" : "Shares of these texts, against those of all texts in this range";
  return panel("breakdown", "Breakdown", note, null, found.fields.map(fieldShares));
}

export function topicsOfTextsPanel({ query, question }) {
  const { value: found } = answerTo(
    "topics",
    question,
    () => source.topicsOfTexts({ ...query, limit: 2 * TOP }),
    ({ total }) => !total,
  );
  const known = found?.topics.filter(({ id }) => state.stream.topics.has(id));
  if (!known?.length) return null;
  const most = highest(known.map(({ texts }) => texts));
  const row = ({ id, texts }) =>
    shareRow(subjectLink(state.stream.topics.get(id)), whole(texts), texts / most, { style: colourOf(id) });
  const note = found.total > known.length ? `The first ${known.length} of ${whole(found.total)}` : null;
  return panel("homes", "Their topics", note, null, h("ul.shares", {}, known.map(row)));
}
