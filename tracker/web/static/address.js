// The address holds the whole view, so a link, a reload and the Back button all give it again.

const NUMBERS = ["topic", "theme", "alarm", "from", "to", "last"];
const WORDS = ["stream", "view", "watch", "search", "match", "sort", "only", "lead", "group", "level", "first", "order"];
const LISTS = ["open", "where"];

export const VIEW_NAMES = new Map([["texts", "Texts"], ["digest", "Digest"], ["watches", "Watches"]]);

let parsed = { hash: null };

export function route() {
  if (parsed.hash === location.hash) return parsed.values;
  const given = new URLSearchParams(location.hash.slice(1));
  const number = (name) => (/^-?\d{1,15}$/.test(given.get(name)) ? Number(given.get(name)) : null);
  const values = Object.fromEntries([
    ...WORDS.map((name) => [name, given.get(name)]),
    ...NUMBERS.map((name) => [name, number(name)]),
    ...LISTS.map((name) => [name, given.getAll(name)]),
  ]);
  parsed = { hash: location.hash, values };
  return values;
}

/** A list repeats its name, and what is null is left out. */
export function parameters(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null));
}

export const address = (values) => `#${parameters(values)}`;

/** Which page an address is on, whatever its range and filters. */
export const pageOf = ({ stream, view, topic, theme, watch }) => address({ stream, view, topic, theme, watch });

/** The address's value if it is one of the [value, text] `choices`, or else the first of them. */
export const chosen = (name, choices) => (choices.find(([value]) => value === route()[name]) ?? choices[0])[0];

export const toggled = (list, item) => (list.includes(item) ? list.filter((each) => each !== item) : [...list, item]);
