// Finding a topic by any words that it has gone by. web/wording.py does the same for the API.

import { route } from "./address.js";
import { state } from "./state.js";

const LONGEST_ENDING = 4;

/** "Add-ons" is "addons", and "café" is "cafe". */
const plainly = (text) => text.normalize("NFKD").toLowerCase().replace(/[\p{Pd}\u0300-\u036f]/gu, "");
const wordsIn = (text) => text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

export const searched = () => route().search?.trim() ?? "";

const phrasesOf = (topic) => [topic.label, ...topic.keywords, ...topic.earlier];
const lexicons = new WeakMap();

/** The stream's phrases, each read once, and all their stems. */
function lexiconOf(stream) {
  if (!lexicons.has(stream)) {
    const read = (phrase) => {
      const text = plainly(phrase);
      return [
        phrase,
        { text, closedUp: text.replaceAll(" ", ""), stems: wordsIn(text).map((word) => stream.stems.get(word) ?? word) },
      ];
    };
    const phrases = new Map([...new Set([...stream.topics.values()].flatMap(phrasesOf))].map(read));
    lexicons.set(stream, { phrases, stems: new Set([...phrases.values()].flatMap(({ stems }) => stems)) });
  }
  return lexicons.get(stream);
}

/** The page has no stemmer. A word that no topic has gets the longest known stem that it begins with. */
function stemOf(word) {
  const { stream } = state;
  const { stems } = lexiconOf(stream);
  if (stream.stems.has(word)) return stream.stems.get(word);
  for (let length = word.length; length >= Math.max(word.length - LONGEST_ENDING, 3); length--) {
    const start = word.slice(0, length);
    const stem = [start, start.replace(/y$/, "i")].find((each) => stems.has(each));
    if (stem && word.length - length <= length - 2) return stem;
  }
  return word;
}

/** For each word of the search, a test of a topic's phrase. */
function testsOf(search) {
  const { phrases } = lexiconOf(state.stream);
  return plainly(search).split(/\s+/).map((word) => {
    const stem = stemOf(word);
    return (phrase) => {
      const { text, closedUp, stems } = phrases.get(phrase);
      return text.includes(word) || closedUp === word || stems.includes(stem);
    };
  });
}

/** The topics that the search leaves. Merged ones show only when they are searched for. */
export function matchingTopics(topics) {
  if (!searched()) return topics.filter((topic) => topic.state !== "merged");
  const tests = testsOf(searched());
  return topics.filter((topic) => searched() === `#${topic.id}` || tests.every((test) => phrasesOf(topic).some(test)));
}

/** The words of its past by which a topic was found. */
export function earlierMatches(topic) {
  if (!searched() || !topic.earlier) return [];
  const unmet = testsOf(searched()).filter((test) => ![topic.label, ...topic.keywords].some(test));
  return topic.earlier.filter((phrase) => unmet.some((test) => test(phrase)));
}
