// One stream's overview, ready to be counted over any range. The axis is time, or position where texts have no times.
// A subject is what has texts and a page: a topic, a theme or a watch.

import { DAY, HOUR, MINUTE, SECOND, clamp, counted, dayOf, lengthOfTime, momentOf, sum, whole } from "./format.js";

/** Texts before each of the rising `edges`, in some lists of tallies. A tally's texts are spread evenly over its length. */
function countsBefore(lists, edges, stretch = 0) {
  const before = new Float64Array(edges.length);
  const passed = new Float64Array(edges.length + 1);
  for (const threes of lists) {
    for (let index = 0, first = 0, entered = 0; index < threes.length; index += 3) {
      first += threes[index];
      const length = threes[index + 1] + stretch;
      const count = threes[index + 2];
      while (entered < edges.length && edges[entered] <= first) entered++;
      let edge = entered;
      for (; edge < edges.length && edges[edge] < first + length; edge++) {
        before[edge] += (count * (edges[edge] - first)) / length;
      }
      passed[edge] += count;
    }
  }
  let total = 0;
  return before.map((part, edge) => part + (total += passed[edge]));
}

const stepsOf = (rising) => rising.slice(1).map((value, index) => Math.max(value - rising[index], 0));

/** A subject's texts between neighbours of a rising list of positions. */
export const textsBetween = (subject, read) => stepsOf(countsBefore(subject.tallies, read.map((texts) => texts + 1)));

// A few themes fill most of the chart, so they get their colours in order of size, and keep them while the page is open.
const themePaints = new Map();

export class Stream {
  constructor({ status, version, topics, themes, notices, starting_set, earlier_words, stems, tallies, clock, watches }) {
    Object.assign(this, { status, version, notices, clock, name: status.stream, startingSet: starting_set });
    this.run = version.split("-")[0];
    this.stems = new Map(Object.entries(stems));
    const asTopic = (topic) => ({
      ...topic,
      kind: "topic",
      key: `${topic.id}`,
      locator: { topic: topic.id },
      paint: topic.id,
      earlier: earlier_words[topic.id] ?? [],
      tallies: [tallies[topic.id] ?? []],
    });
    this.topics = new Map(topics.map((topic) => [topic.id, asTopic(topic)]));
    this.themes = new Map(themes.filter((theme) => theme.topics.length).map((theme) => [theme.id, this.#asTheme(theme)]));
    this.watches = new Map(watches.map((each) => [each.watch.name, asWatch(each)]));

    const [start, end] = extentOf(clock, status.position);
    this.timed = end - start >= SECOND;
    // A text with a date alone stands for its whole day.
    this.grain = this.timed ? grainOf(clock) : 1;
    [this.start, this.end] = this.timed ? [start, end - 1 + this.grain] : [0, Math.max(status.position, 1)];
    this.narrowest = Math.min(this.timed ? Math.max(10 * SECOND, this.grain) : 20, this.end - this.start);
  }

  #asTheme(theme) {
    const members = theme.topics.map((id) => this.topics.get(id));
    const { first_position, first_time } = members.reduce((one, other) =>
      other.first_position < one.first_position ? other : one,
    );
    const tallies = members.flatMap((topic) => topic.tallies);
    const key = `theme-${theme.id}`;
    if (!themePaints.has(this.run + key)) themePaints.set(this.run + key, themePaints.size + 1);
    const names = { kind: "theme", key, locator: { theme: theme.id }, paint: themePaints.get(this.run + key) };
    return { ...theme, ...names, members, tallies, first_position, first_time };
  }

  /** The subject that has this one's texts now. */
  heir(subject) {
    return this.topics.has(subject.into) ? this.heir(this.topics.get(subject.into)) : subject;
  }

  /** Where an event or notice lies on the axis. */
  place(time, position) {
    if (!this.timed) return position;
    return time ? Date.parse(time) : this.start;
  }

  when(time, position, withYear = true) {
    if (!this.timed) return `text ${whole(position)}`;
    return (this.grain >= DAY ? dayOf : momentOf)(this.place(time), withYear);
  }

  spanText(span) {
    return this.timed ? lengthOfTime(span) : `${counted(span, "text")} of the stream`;
  }

  rangeText(from, to) {
    if (!this.timed) return `Texts ${whole(from + 1)} to ${whole(to)}`;
    if (to - from <= 5 * DAY && (from % DAY || to % DAY) && this.grain < DAY) return `${momentOf(from)} to ${momentOf(to)} UTC`;
    return [...new Set([dayOf(from), dayOf(to - 1)])].join(" to ");
  }

  /** The nearest range of that length that lies within the stream, and cuts through no text's day or minute. */
  bounded(from, to) {
    const rounded = (span) => Math.round(span / this.grain) * this.grain;
    const span = clamp(rounded(to - from), this.narrowest, this.end - this.start);
    const start = clamp(this.start + rounded((from + to - span) / 2 - this.start), this.start, this.end - span);
    return { from: start, to: start + span };
  }

  /** How many texts had come before each of the rising `edges`. */
  readBefore(edges) {
    return this.timed ? countsBefore([this.clock], edges, this.grain - 1) : edges;
  }

  /** Equal buckets over a range: all texts in each, and a function that gives a subject's. */
  buckets({ from, to }, count) {
    const edges = Float64Array.from({ length: count + 1 }, (_, index) => from + ((to - from) * index) / count);
    const read = this.readBefore(edges);
    const countsOf = (subject) => textsBetween(subject, read);
    return { edges, texts: stepsOf(read), countsOf, totalOf: (subject) => sum(countsOf(subject)) };
  }

  /** From a little before a subject's first text to a little after its last. */
  lifeOf(subject) {
    const { edges, countsOf } = this.buckets({ from: this.start, to: this.end }, 2000);
    const counts = countsOf(subject);
    const [first, last] = [counts.findIndex((count) => count > 1e-6), counts.findLastIndex((count) => count > 1e-6)];
    if (first < 0) return { last: 0 };
    const [from, to] = [edges[first], subject.state === "live" ? this.end : edges[last + 1]];
    const margin = Math.max((to - from) / 10, (this.end - this.start) / 200, this.grain);
    const range = { from: Math.max(from - margin, this.start), to: Math.min(to + margin, this.end) };
    return range.from === this.start && range.to === this.end ? { last: 0 } : range;
  }
}

function asWatch({ watch, tallies, events }) {
  const { name } = watch;
  const paint = sum([...name].map((letter) => letter.codePointAt(0)));
  const names = { kind: "watch", key: `watch-${name}`, locator: { watch: name }, paint, label: name };
  return { ...watch, ...names, state: "live", keywords: [watch.search].filter(Boolean), tallies: [tallies], events };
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

/** The unit in which the texts' times are given. Summer time makes a step between dates an hour off. */
function grainOf(clock) {
  const steps = clock.filter((_, index) => index && index % 3 === 0);
  if (steps.every((step) => [0, HOUR, DAY - HOUR].includes(step % DAY) && step !== HOUR) && steps.some(Boolean)) return DAY;
  return [HOUR, MINUTE, SECOND].find((unit) => steps.every((step) => step % unit === 0)) ?? 1;
}
