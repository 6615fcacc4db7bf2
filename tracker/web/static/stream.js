// One stream's overview, ready to be counted over any range. The axis is time, or position where texts have no times.

import { DAY, SECOND, clamp, dayOf, lengthOfTime, momentOf, counted, sum, whole } from "./format.js";

/** Texts before each of the rising `edges`. A tally's texts are spread evenly over its length. */
function countsBefore(threes, edges) {
  const before = new Float64Array(edges.length);
  const passed = new Float64Array(edges.length + 1);
  for (let index = 0, first = 0, entered = 0; index < threes.length; index += 3) {
    first += threes[index];
    const length = threes[index + 1];
    const count = threes[index + 2];
    while (entered < edges.length && edges[entered] <= first) entered++;
    let edge = entered;
    for (; edge < edges.length && edges[edge] < first + length; edge++) {
      before[edge] += (count * (edges[edge] - first)) / length;
    }
    passed[edge] += count;
  }
  let total = 0;
  return before.map((part, edge) => part + (total += passed[edge]));
}

const stepsOf = (rising) => rising.slice(1).map((value, index) => Math.max(value - rising[index], 0));

export class Stream {
  constructor({ status, topics, notices, tallies, clock }) {
    Object.assign(this, { status, notices, tallies, clock, name: status.stream });
    this.topics = new Map(topics.map((topic) => [topic.id, topic]));
    const [start, end] = extentOf(clock, status.position);
    this.timed = end - start >= SECOND;
    [this.start, this.end] = this.timed ? [start, end] : [0, Math.max(status.position, 1)];
    this.narrowest = Math.min(this.timed ? 10 * SECOND : 20, this.end - this.start);
  }

  /** The topic that has this one's texts now. */
  heir(id) {
    const topic = this.topics.get(id);
    return (topic?.into != null && this.heir(topic.into)) || topic;
  }

  /** Where an event or notice lies on the axis. */
  place(time, position) {
    if (!this.timed) return position;
    return time ? Date.parse(time) : this.start;
  }

  when(time, position, withYear = true) {
    return this.timed ? momentOf(this.place(time), withYear) : `text ${whole(position)}`;
  }

  spanText(span) {
    return this.timed ? lengthOfTime(span) : `${counted(span, "text")} of the stream`;
  }

  rangeText(from, to) {
    if (!this.timed) return `Texts ${whole(from + 1)} to ${whole(to)}`;
    return to - from > 5 * DAY ? `${dayOf(from)} to ${dayOf(to)}` : `${momentOf(from)} to ${momentOf(to)} UTC`;
  }

  /** The nearest range of that length that lies within the stream. */
  bounded(from, to) {
    const span = clamp(to - from, this.narrowest, this.end - this.start);
    const start = clamp((from + to - span) / 2, this.start, this.end - span);
    return { from: start, to: start + span };
  }

  /** Equal buckets over a range: all texts in each, and a function that gives a topic's. */
  buckets({ from, to }, count) {
    const edges = Float64Array.from({ length: count + 1 }, (_, index) => from + ((to - from) * index) / count);
    const read = this.timed ? countsBefore(this.clock, edges) : edges;
    const positions = read.map((texts) => texts + 1);
    const countsOf = (id) => stepsOf(countsBefore(this.tallies[id] ?? [], positions));
    return { edges, texts: stepsOf(read), countsOf, totalOf: (id) => sum(countsOf(id)) };
  }
}

/** From the first time to the last, but for a few stray early texts that would leave most of the axis empty. */
function extentOf(clock, texts) {
  let [first, end, seen, bulk] = [0, 0, 0, null];
  for (let index = 0; index < clock.length; index += 3) {
    first += clock[index];
    end = Math.max(end, first + clock[index + 1]);
    if ((seen += clock[index + 2]) > texts / 200) bulk ??= first;
  }
  if (!clock.length) return [0, 0];
  return [bulk - clock[0] > end - bulk ? bulk : clock[0], end];
}
