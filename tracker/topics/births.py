"""What becomes of a cluster of residuals: a new topic, a split, a revival, or texts for a known topic."""

import math

from tracker.compiled import Record, step
from tracker.linalg.sparse import keep_largest, normalise
from tracker.topics.adoption import adopt_cluster, hand_cluster_over
from tracker.topics.emerging import member
from tracker.topics.examples import let_examples_go
from tracker.topics.index import take_overlap, tally_topics
from tracker.topics.learning import found
from tracker.topics.matching import LATELY_TEXTS, RECENT_TEXTS, explain
from tracker.topics.membership import topic_of
from tracker.topics.output import EMERGED, REVIVED, add_notice
from tracker.topics.scratch import MAX_TOPIC_SLOTS
from tracker.topics.signatures import add_term, collect_terms, load_terms
from tracker.topics.slots import change_state, open_topic, retire, weakest_topic
from tracker.topics.state import LIVE, NONE, RETIRED, RUNNING, SIGNATURE_WORDS, State
from tracker.topics.surges import measure_burst, note_alarm
from tracker.topics.window import cells_of, text_at

BIRTH_SURPRISE = 12.0  # needed on a stream where nothing happens
BIRTH_EASE = 6.0  # less this for each factor of e in the rate of sure births, among which few are false
SURE_SURPRISE = 12.0
KNOWN_PRIOR = 0.6  # a busy topic claims clusters from further away
MIXTURE_SCORE = 0.6  # against the cosine of T_Δ, for a topic to count as part of a mixture
REVIVE_FACTOR = 1.4  # a retired topic must be this much nearer than a live one to claim a cluster
RECALL_FACTOR = 1.2  # on the match score, for a single text
_RECALL_LIFT = 8
# What a cluster needs to split off a topic that it is near.
SPLIT_SURPRISE = 30.0
REHEARSED_SPLIT_SURPRISE = 12.0  # among the first texts nothing is rare yet, and a wrong split reaches nobody
SPLIT_SUPPORT = 6
SPLIT_COHESION = 0.3
SPLIT_SEPARATION = 0.45
FOUNDER_WEIGHT = 0.3
INHERITED = 0.4  # the weight that a new topic gives to words that known topics had explained


@step
def _load_centre(state: State, explained_weight: float) -> tuple[int, float]:
    """Put the direction of the cluster's texts in `terms`. Returns its size, and the length of their sum."""
    terms, count = state.work[0].terms, 0
    for i in range(state.work[0].cluster.support):
        cells = cells_of(state.cells, member(state, i))
        for c in range(len(cells)):
            weight = cells[c].weight * (1.0 if cells[c].residual > 0 else explained_weight)
            count = add_term(state.word_tallies, terms, count, cells[c].word, weight)
    collect_terms(state.word_tallies, terms, count)
    count = keep_largest(terms, count, SIGNATURE_WORDS)
    return count, normalise(terms, count)


@step
def _nearest(state: State, size: int, which: int) -> tuple[int, float]:
    work, nearest, highest = state.work[0], NONE, 0.0
    for i in range(tally_topics(state, size, which)):
        slot = work.near_topics[i].index
        cosine = take_overlap(work, slot)[0]
        nearest, highest = slot if cosine > highest else nearest, max(highest, cosine)
    return nearest, highest


@step
def _parent(state: State, nearest: int) -> int:
    """The id of the nearest topic, if it had most of the cluster's texts."""
    support, held = state.work[0].cluster.support, 0
    for i in range(support):
        held += topic_of(state, member(state, i)) == nearest
    return int(state.topics[nearest].id) if nearest != NONE and 2 * held > support else NONE


@step
def _may_split(cluster: Record, stream: Record) -> bool:
    needed = SPLIT_SURPRISE if stream.phase == RUNNING else REHEARSED_SPLIT_SURPRISE
    return bool(cluster.surprise >= needed and cluster.support >= SPLIT_SUPPORT and cluster.cohesion >= SPLIT_COHESION)


@step
def _raise_topic(state: State, retired: int, parent: int, separation: float, threshold: float) -> int:
    """Make the cluster a new topic, or revive a retired one with it, and announce that."""
    stream, cluster, slot = state.stream[0], state.work[0].cluster, retired
    if retired == NONE:
        slot = open_topic(state)
        state.topics[slot].parent = parent
    else:
        change_state(state, slot, LIVE)
        state.topics[slot].alarm_level = 0
        let_examples_go(state.topics[slot])
    size, length = _load_centre(state, INHERITED)
    found(state, slot, size, length, cluster.support, FOUNDER_WEIGHT)
    adopt_cluster(state, slot)
    stream.birth_rate += cluster.surprise > SURE_SURPRISE
    if stream.live_topics > state.settings[0].max_topics:
        retire(state, weakest_topic(state.standings[: stream.topics_used], LIVE, slot))

    notice = add_notice(state, EMERGED if retired == NONE else REVIVED, slot)
    notice.severity, notice.other = measure_burst(state, slot).severity, parent
    note_alarm(stream, state.topics[slot], notice.severity)
    notice.figures[0], notice.figures[1] = max(1 - cluster.cohesion, 0.0), stream.emergence_threshold
    notice.figures[2], notice.figures[3], notice.figures[4] = separation, threshold, cluster.surprise
    return slot


@step
def judge_cluster(state: State) -> int:
    """Apply the tests of chance and of T_Δ to the cluster that was found. Returns the slot of a topic that grew."""
    stream, cluster = state.stream[0], state.work[0].cluster
    if cluster.surprise < BIRTH_SURPRISE - BIRTH_EASE * math.log(1 + stream.birth_rate / 3):
        return NONE
    size, known = _load_centre(state, 1.0)[0], 1 - stream.separation_threshold
    nearest, nearness = _nearest(state, size, LIVE)
    threshold = stream.separation_threshold
    if nearest != NONE and not state.settings[0].separation_threshold:
        threshold = 1 - max(known * state.standings[nearest].prior ** -KNOWN_PRIOR, min(known, stream.least_cosine))
    if 1 - nearness > threshold or _may_split(cluster, stream):
        # A mixture of known topics is no news either.
        fit = explain(state, size, MIXTURE_SCORE * (1 - threshold))
        if fit.count > 1:
            nearness = max(nearness, math.sqrt(1 - fit.distance * fit.distance))
    if 1 - nearness <= threshold:
        threshold = SPLIT_SEPARATION
        if 1 - nearness <= threshold or not _may_split(cluster, stream):
            hand_cluster_over(state, nearest)
            return nearest
    if stream.free_topic == NONE and stream.topics_used == MAX_TOPIC_SLOTS - 1:
        return NONE

    retired, likeness = _nearest(state, size, RETIRED)
    is_revival = likeness > max(min(REVIVE_FACTOR * known, (1 + known) / 2), nearness)
    return _raise_topic(state, retired if is_revival else NONE, _parent(state, nearest), 1 - nearness, threshold)


@step
def recall_retired(state: State, position: int) -> int:
    """Revive a topic that enough recent texts without one are near, though they be too loose to cluster."""
    stream, cluster = state.stream[0], state.work[0].cluster
    size = load_terms(cells_of(state.cells, text_at(state.texts, position)), state.work[0].terms)
    slot, cosine = _nearest(state, size, RETIRED)
    if cosine < RECALL_FACTOR * stream.match_score:
        return NONE
    standing = state.standings[slot]
    standing.lately += 1
    standing.recent += 1
    # A vague topic is near some text now and then, retired or not.
    by_chance = (standing.recent - standing.lately) * LATELY_TEXTS / RECENT_TEXTS
    if standing.lately < state.settings[0].min_support + _RECALL_LIFT * by_chance:
        return NONE
    cluster.support, cluster.members[0], cluster.surprise = 1, 0, 0.0
    return _raise_topic(state, slot, NONE, math.nan, math.nan)
