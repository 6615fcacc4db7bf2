// Showing topics within their themes.

import { chosen, route } from "./address.js";
import { switcher } from "./dom.js";
import { sum } from "./format.js";
import { searched } from "./search.js";
import { go, state } from "./state.js";

// A theme with more of the range's texts would hide what happens within it.
const LARGEST_THEME = 1 / 3;
const GROUPINGS = [["themes", "Themes"], ["topics", "Topics"]];

// A search finds topics, and a theme's own page is there to show them.
const canGroup = () => state.stream.themes.size > 0 && !searched() && route().theme == null;

export const isOpen = (theme) => route().open.includes(`${theme.id}`);

export function groupingSwitcher() {
  return canGroup() && switcher("Grouping", GROUPINGS, chosen("group", GROUPINGS), (group) => go({ group }));
}

/** Two or more of these topics that share a theme give way to it, and are its `members`. */
export function grouped(topics, buckets) {
  if (!canGroup() || chosen("group", GROUPINGS) !== "themes") return topics;
  const { themes } = state.stream;
  const groups = Map.groupBy(topics, (topic) => themes.get(topic.theme) ?? topic);
  const isGroup = (theme, members) => members.length > 1 && buckets.totalOf(theme) <= LARGEST_THEME * sum(buckets.texts);
  return [...groups].flatMap(([subject, members]) => (isGroup(subject, members) ? { ...subject, members } : members));
}
