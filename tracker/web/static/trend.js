// Where a subject is heading within a range.

import { rough, sum } from "./format.js";
import { state } from "./state.js";

export const TREND_PARTS = 5;
export const TREND_HINT = "Its share of the range’s last fifth, against the rest";

// Trends sort by `rank`, which is the ratio where one is shown.
const [NEW, BACK] = [2e12, 1e12];

/** Its share of the last of the `parts` against those before. Within three standard deviations it is steady. */
export function trendOf(subject, counts, parts) {
  const [own, late, lateShare] = [sum(counts), counts.at(-1), parts.texts.at(-1) / sum(parts.texts)];
  if (own < 0.5 || !(lateShare > 0 && lateShare < 1)) return { rank: -1, kind: "flat", text: "–" };
  if (own - late < 0.5) {
    const isNew = state.stream.place(subject.first_time, subject.first_position) >= parts.edges.at(-3);
    return isNew ? { rank: NEW, kind: "up", text: "▲ new" } : { rank: BACK, kind: "up", text: "▲ back" };
  }
  if (late < 0.5) return { rank: 0, kind: "flat", text: "quiet" };
  const score = (late - own * lateShare) / Math.sqrt(own * lateShare * (1 - lateShare));
  const ratio = late / lateShare / ((own - late) / (1 - lateShare));
  if (Math.abs(score) < 3 || Math.abs(Math.log(ratio)) < 0.2) return { rank: 1, kind: "flat", text: "steady" };
  if (ratio > 1) return { rank: ratio, kind: "up", text: `▲ ${rough(ratio)}×` };
  return { rank: ratio, kind: "down", text: `▼ ${Math.round(100 - 100 * ratio)}%` };
}
