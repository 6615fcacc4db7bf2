"""What becomes of a cluster of residuals: a new topic, a split, a revival, or texts for a known topic."""

import math

from tracker.compiled import step
from tracker.linalg.sparse import keep_largest, normalise, sort_largest
from tracker.topics.calibration import emergence_threshold, match_score, separation_threshold
from tracker.topics.emerging import tally_texts
from tracker.topics.keywords import load_signature
from tracker.topics.membership import assign, reconsider, teach, topic_of
from tracker.topics.output import EMERGED, REVIVED, add_notice, set_evidence
from tracker.topics.scratch import MAX_TOPIC_SLOTS
from tracker.topics.signatures import (
    add_term,
    add_to_totals,
    collect_terms,
    dot_tallies,
    find_near_topics,
    spread_signature,
    update_signature,
)
from tracker.topics.slots import change_state, open_topic
from tracker.topics.state import ADOPTED, EMERGING, LIVE, NONE, RETIRED, SIGNATURE_WORDS, State
from tracker.topics.surges import measure_burst, note_alarm
from tracker.topics.window import cells_of, load_terms, text_at

BIRTH_SURPRISE = 4.0
BIRTH_ADAPT = 0.0
SPLIT_SURPRISE = 25.0
SPLIT_SUPPORT = 5.0
SPLIT_NEARNESS = 0.6
SPLIT_COHESION = 0.3
REVIVE_FACTOR = 1.0
FOUNDER_WEIGHT = 0.5
ADOPT_FACTOR = 1.0
HANDOVER_TEACH = 1.0
_ADOPTION_WORDS = 8
_ADOPTION_STEPS = 256


@step
def _load_centre(state: State) -> tuple[int, float]:
    """Put the direction of the cluster's texts in `terms`. Returns its size, and the length of their sum."""
    cluster, terms, count = state.work[0].cluster, state.work[0].terms, 0
    for i in range(cluster.support):
        cells = cells_of(state.cells, text_at(state.texts, state.stream[0].placed - cluster.members[i]))
        for c in range(len(cells)):
            count = add_term(state.words, terms, count, cells[c].word, cells[c].weight)
    collect_terms(state.words, terms, count)
    count = keep_largest(terms, count, SIGNATURE_WORDS)
    return count, normalise(terms, count)


@step
def _nearest(state: State, size: int, which: int) -> tuple[int, float]:
    near, slot, cosine = state.work[0].near_topics, NONE, 0.0
    for i in range(find_near_topics(state, size, which)):
        if near[i].weight > cosine:
            slot, cosine = near[i].index, near[i].weight
    return slot, cosine


@step
def _hand_over(state: State, slot: int, only_emerging: bool) -> None:
    """Give the cluster's texts to a topic. What they shared is then explained, so they leave the emerging set."""
    cluster, fit = state.work[0].cluster, state.work[0].fit
    for i in range(cluster.support):
        position = state.stream[0].placed - cluster.members[i]
        text = text_at(state.texts, position)
        if only_emerging and text.status != EMERGING:
            continue
        cells = cells_of(state.cells, text)
        spread_signature(state, slot, 1.0)
        cosine = min(max(dot_tallies(state.words, cells), 0.01), 1.0)
        spread_signature(state, slot, 0.0)
        fit.count, fit.topics[0], fit.weights[0] = 1, slot, cosine
        fit.score, fit.distance = cosine * state.standings[slot].prior, math.sqrt(1 - cosine * cosine)
        if text.status == EMERGING:
            text.status = ADOPTED
        if topic_of(state, text) != slot:
            assign(state, position, fit, False)
        if only_emerging:
            if HANDOVER_TEACH > 0.5:
                teach(state, load_terms(cells, state.work[0].terms), fit)
        else:
            for c in range(len(cells)):
                cells[c].residual = 0


@step
def _adopt_others(state: State, slot: int) -> None:
    """Offer a topic to the window's texts that share its main words."""
    terms, near, stream = state.work[0].terms, state.work[0].near_texts, state.stream[0]
    count, kept = 0, 0
    for i in range(sort_largest(terms, load_signature(state, slot), _ADOPTION_WORDS)):
        count = tally_texts(state, terms[i].index, terms[i].weight, count, _ADOPTION_STEPS)
    spread_signature(state, slot, 1.0)
    least_score = ADOPT_FACTOR * match_score(stream)
    for i in range(count):
        text = text_at(state.texts, stream.placed - near[i].index)
        if text.tally > 0 and text.topic != slot:
            score = dot_tallies(state.words, cells_of(state.cells, text)) * state.standings[slot].prior
            near[kept].index = near[i].index
            kept += score > max(least_score, text.score)
        text.tally = 0
    spread_signature(state, slot, 0.0)
    for i in range(kept):
        position = stream.placed - near[i].index
        reconsider(state, position, least_score)
        text = text_at(state.texts, position)
        if text.topic == slot:
            cells = cells_of(state.cells, text)
            for c in range(len(cells)):
                cells[c].residual = 0


@step
def _parent(state: State, nearest: int) -> int:
    """The id of the nearest topic, if it had most of the cluster's texts."""
    cluster, held = state.work[0].cluster, 0
    for i in range(cluster.support):
        held += topic_of(state, text_at(state.texts, state.stream[0].placed - cluster.members[i])) == nearest
    return int(state.topics[nearest].id) if nearest != NONE and 2 * held > cluster.support else NONE


@step
def judge_cluster(state: State) -> int:
    """Apply the tests of chance and of T_Δ to the cluster that was found. Returns the slot of a topic that grew."""
    settings, stream, cluster = state.settings[0], state.stream[0], state.work[0].cluster
    if cluster.surprise < BIRTH_SURPRISE - BIRTH_ADAPT * math.log(1 + stream.birth_rate):
        return NONE
    size, length = _load_centre(state)
    threshold = separation_threshold(settings, stream)
    nearest, nearness = _nearest(state, size, LIVE)
    if 1 - nearness <= threshold:
        threshold = 1 - SPLIT_NEARNESS
        is_split = cluster.surprise >= SPLIT_SURPRISE and cluster.support >= SPLIT_SUPPORT
        if not is_split or 1 - nearness <= threshold or cluster.cohesion < SPLIT_COHESION:
            _hand_over(state, nearest, True)
            return nearest
    if stream.live_topics >= settings.max_topics or (
        stream.free_topic == NONE and stream.topics_used == MAX_TOPIC_SLOTS
    ):
        return NONE

    slot, likeness = _nearest(state, size, RETIRED)
    is_revival = likeness > max(REVIVE_FACTOR * (1 - threshold), nearness)
    if is_revival:
        change_state(state, slot, LIVE)
        state.topics[slot].alarm_level = 0
    else:
        slot = open_topic(state)
        state.topics[slot].parent = _parent(state, nearest)
    topic, terms = state.topics[slot], state.work[0].terms
    for i in range(size):
        state.words[terms[i].index].admitted = True
    add_to_totals(state, slot, terms, size, FOUNDER_WEIGHT * length)
    topic.mass += FOUNDER_WEIGHT * length
    topic.taught += cluster.support
    update_signature(state, slot)
    _hand_over(state, slot, False)
    _adopt_others(state, slot)
    stream.birth_rate += cluster.surprise > 10

    notice = add_notice(state, REVIVED if is_revival else EMERGED, slot)
    notice.severity, notice.other = measure_burst(state, slot)[0], NONE if is_revival else topic.parent
    note_alarm(stream, topic, notice.severity)
    set_evidence(
        notice, 1 - cluster.cohesion, emergence_threshold(settings, stream), 1 - nearness, threshold, cluster.surprise
    )
    return int(slot)
