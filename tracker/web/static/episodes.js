// A topic's or a watch's notices within a day of each other tell one story: an episode. Cards and markers stand for episodes.

import { DAY, excess } from "./format.js";
import { state } from "./state.js";
import { textsBetween } from "./stream.js";

const RANKS = { low: 0, medium: 1, high: 2 };
const SPANS_TO_WORSEN = 3; // an alarm that gets more severe is still the same story
const episodesByStream = new WeakMap();

export const isAlarm = ({ severity }) => RANKS[severity] > 0;
export const episodeSpan = ({ timed, start, end }) => (timed ? Math.min(DAY, (end - start) / 4) : 500);

function gathered(stream) {
  const [episodes, latest, span] = [[], new Map(), episodeSpan(stream)];
  for (const notice of stream.notices) {
    const subject = stream.topics.get(notice.topic) ?? stream.watches.get(notice.label);
    const at = stream.place(notice.time, notice.position);
    let episode = latest.get(subject);
    const worsens = episode && isAlarm(episode) && RANKS[notice.severity] > RANKS[episode.severity];
    if (!episode || at - episode.start > (worsens ? SPANS_TO_WORSEN : 1) * span) {
      episode = { subject, start: at, notices: [] };
      latest.set(subject, episode);
      episodes.push(episode);
    }
    episode.notices.push(notice);
    // `first` is its first alarm, if it has one, and `worst` the first of the highest severity.
    if (!episode.first || (isAlarm(notice) && !isAlarm(episode.first))) Object.assign(episode, { first: notice, at });
    const gain = episode.worst ? RANKS[notice.severity] - RANKS[episode.severity] : 1;
    // Whoever asks for every hit of a watch wants to see the latest.
    if (gain > 0 || (gain === 0 && notice.kind === "watch.hit")) {
      Object.assign(episode, { worst: notice, severity: notice.severity });
    }
  }
  episodes.sort((one, other) => one.start - other.start);
  const read = [-2, 0, 2].map((shift) =>
    stream.readBefore(Float64Array.from(episodes, ({ start }) => start + (shift - 0.1) * span)),
  );
  episodes.forEach((episode, index) => {
    const edges = read.map((each) => each[index]);
    const [before, after] = textsBetween(episode.subject, edges);
    // By its share of the whole stream too, or a standing topic would lead after every quiet weekend.
    const usual = Math.max(before / (edges[1] - edges[0] || 1), (episode.subject.texts || after) / stream.status.position);
    episode.rise = excess(after, usual * (edges[2] - edges[1]));
  });
  return episodes;
}

function episodesOf(stream) {
  if (!episodesByStream.has(stream)) episodesByStream.set(stream, gathered(stream));
  return episodesByStream.get(stream);
}

export function episodesIn({ from, to }) {
  const { stream } = state;
  const within = (at) => at >= from && (at < to || to >= stream.end);
  return episodesOf(stream).filter(({ at, worst }) => within(at) || within(stream.place(worst.time, worst.position)));
}

export function episodeHolding(subject, position) {
  return episodesOf(state.stream).find(
    (each) => each.subject === subject && each.notices.some((notice) => notice.position === position),
  );
}

export const worstFirst = (one, other) => RANKS[other.severity] - RANKS[one.severity] || other.rise - one.rise;
export const newestFirst = (one, other) => other.worst.position - one.worst.position;

/** A surge in a topic's first days is part of its arrival. */
export function kindOfEpisode({ subject, start, notices: [{ kind }] }) {
  const { stream } = state;
  if (subject.kind === "watch") return "watch";
  const age = start - stream.place(subject.first_time, subject.first_position);
  return !subject.initial && age < 2 * episodeSpan(stream) ? "emerged" : kind;
}

/** The episodes that there is room to mark, the worst first. */
export function markable(episodes, xOf) {
  const marked = [];
  for (const episode of episodes.toSorted(worstFirst)) {
    const x = xOf(episode.at);
    if (marked.every((other) => Math.abs(other.x - x) > 14)) marked.push({ episode, x });
  }
  return marked;
}
