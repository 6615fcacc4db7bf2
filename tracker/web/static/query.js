// A search of texts, by the rules of text/search.py: words, "a phrase", prefix*, -word, this OR that.

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]/gu;
const LEFT_OUT = /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670]|(?!\u200b)\p{DI}/gu;
const TERM = /(-?)(?:["“„«]([^"“”»]*)["“”»]?(\*?)|(\S+))/g;

/** A text's words, each with a space on both sides. */
export function spacedWords(text) {
  const bare = text.replace(/\p{So}/gu, " $& ").normalize("NFKD").toUpperCase().toLowerCase().replaceAll("ς", "σ");
  const letters = bare.replace(LEFT_OUT, "").normalize("NFC").replace(UNSPACED, " $& ");
  return ` ${letters.match(/[\p{L}\p{M}\p{N}\p{So}]+/gu)?.join(" ") ?? ""} `;
}

/** What a text's spaced words must hold, one of each list in `needed`, and what they must not. */
export function parsedSearch(search) {
  const [needed, unwanted] = [[], []];
  let isAlternative = false;
  for (const [, minus, quoted, star, bare] of search.matchAll(TERM)) {
    const spaced = spacedWords(quoted ?? bare);
    if (bare === "OR" && needed.length && !minus) isAlternative = true;
    else if (spaced.trim()) {
      const phrase = star || bare?.endsWith("*") ? spaced.trimEnd() : spaced;
      if (minus) unwanted.push(phrase);
      else if (isAlternative) needed.at(-1).push(phrase);
      else needed.push([phrase]);
      isAlternative = false;
    }
  }
  return { needed, unwanted };
}

/** The [start, end] of each place where the search's words stand in a text. */
export function hitsIn(text, search) {
  const pieces = [...text.matchAll(new RegExp(`${UNSPACED.source}|\\p{So}|(?:(?!${UNSPACED.source})[\\p{L}\\p{M}\\p{N}])+`, "gu"))];
  const spaced = pieces.map(([piece]) => spacedWords(piece));
  const hit = new Set();
  for (const phrase of parsedSearch(search).needed.flat()) {
    const length = phrase.trim().split(" ").length;
    spaced.forEach((_, first) => {
      if (!spaced.slice(first, first + length).join("").replaceAll("  ", " ").startsWith(phrase)) return;
      for (let index = first; index < first + length && index < pieces.length; index++) hit.add(pieces[index]);
    });
  }
  return pieces.filter((piece) => hit.has(piece)).map((piece) => [piece.index, piece.index + piece[0].length]);
}
