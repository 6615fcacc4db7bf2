"""A live topic's later life: updates, merges, changed keywords and retirement."""

import math

from tracker.compiled import step
from tracker.linalg.sparse import sort_largest
from tracker.topics.calibration import calibrate, merge_cosine
from tracker.topics.clock import DAY
from tracker.topics.keywords import load_signature
from tracker.topics.matching import LATELY_TEXTS, RECENT_TEXTS, set_prior
from tracker.topics.output import CHANGED, FADED, MERGED, add_notice
from tracker.topics.signatures import absorb_totals, find_near_topics, update_signature
from tracker.topics.slots import change_state, free_slot
from tracker.topics.state import DAY_PARTS, FREE, GONE, KEYWORDS, LIVE, NONE, PARTNERS, RETIRED, RHYTHM_PARTS, State
from tracker.topics.surges import USUAL_TEXTS, note_arrival

CHILD_MERGE = 0.8
CHILD_TEXTS = 600.0
MERGE_RIVAL = 0.0
MERGE_PRIOR = 0.0
MERGE_SHARED = 0.0
MERGE_SMALL = 0.0
FADE_MERGE = 1.0
_MERGES_AT_ONCE = 8
_RETIREMENTS_AT_ONCE = 48
_TOLD_WORDS = 5


@step
def _merge(state: State, first: int, second: int) -> int:
    """Fold the smaller topic into the bigger, and return that one's slot."""
    kept, lost = (first, second) if state.topics[first].texts >= state.topics[second].texts else (second, first)
    topic, other = state.topics[kept], state.topics[lost]
    add_notice(state, MERGED, lost).other = topic.id
    change_state(state, lost, GONE)
    other.into = kept
    absorb_totals(state, kept, lost)
    topic.mass += other.mass
    topic.taught += other.taught
    topic.texts += other.texts
    topic.support += other.support
    topic.share += other.share
    if other.first_position < topic.first_position:
        topic.first_position, topic.first_time = other.first_position, other.first_time
    if other.last_position > topic.last_position:
        topic.last_position, topic.last_time = other.last_position, other.last_time
    if other.alarm_position > topic.alarm_position:
        topic.alarm_level, topic.alarm_position, topic.alarm_time = (
            other.alarm_level,
            other.alarm_position,
            other.alarm_time,
        )
    for i in range(other.arrived):
        note_arrival(state.stream[0], topic, other.arrivals[i], other.arrival_times[i])
    topic.usual += other.usual - other.arrived
    topic.rhythm[state.stream[0].day_part % RHYTHM_PARTS] -= other.arrived
    for i in range(RHYTHM_PARTS):
        topic.rhythm[i] += other.rhythm[i]
    state.standings[kept].recent += state.standings[lost].recent
    state.standings[kept].lately += state.standings[lost].lately
    set_prior(state.standings[kept], state.stream[0].placed)
    return kept


@step
def _twin(state: State, slot: int, factor: float) -> int:
    """The live topic that this one has turned out to be the same as, if any."""
    topic, stream, near = state.topics[slot], state.stream[0], state.work[0].near_topics
    count = sort_largest(near, find_near_topics(state, load_signature(state, slot), LIVE), 6)
    rival = near[3].weight if count > 3 else 0.0
    twin, best = NONE, 0.0
    for i in range(count):
        other = state.topics[near[i].index]
        if near[i].index == slot:
            continue
        needed = factor * merge_cosine(stream) + MERGE_RIVAL * rival
        needed *= max(state.standings[slot].prior, state.standings[near[i].index].prior) ** -MERGE_PRIOR
        needed *= (min(topic.taught, other.taught) / 10) ** MERGE_SMALL
        small, big = (topic, near[i].index) if topic.texts < other.texts else (other, slot)
        for j in range(PARTNERS):
            if small.partners[j] == big:
                needed -= MERGE_SHARED * small.overlaps[j] / (small.mass + 1)
        child = topic if topic.parent == other.id else other
        if (topic.parent == other.id or other.parent == topic.id) and stream.placed - child.last_position < CHILD_TEXTS:
            needed = max(needed, CHILD_MERGE)
        if near[i].weight - min(needed, 0.9) > best:
            twin, best = near[i].index, near[i].weight - min(needed, 0.9)
    return twin


@step
def _keywords_have_changed(state: State, slot: int) -> bool:
    topic, terms, known = state.topics[slot], state.work[0].terms, 0
    if topic.taught < 1.5 * topic.taught_when_told + 10:
        return False
    count = sort_largest(terms, load_signature(state, slot), _TOLD_WORDS)
    for i in range(count):
        for j in range(KEYWORDS):
            known += terms[i].index == topic.told[j]
    return 2 * known < count


@step
def update_topic(state: State, slot: int) -> int:
    """Update a topic's row of H, and follow what comes of that. Returns the slot that the topic is in afterwards."""
    update_signature(state, slot)
    for _ in range(_MERGES_AT_ONCE):
        twin = _twin(state, slot, 1.0)
        if twin == NONE:
            break
        slot = _merge(state, slot, twin)
        update_signature(state, slot)
    if _keywords_have_changed(state, slot):
        add_notice(state, CHANGED, slot)
    return slot


@step
def turn_day_part(state: State) -> None:
    """Clear the rhythms' counts for the parts of the day that have begun, and estimate the texts in a day."""
    stream = state.stream[0]
    now = int(stream.elapsed * DAY_PARTS / DAY)
    for part in range(max(stream.day_part, now - RHYTHM_PARTS) + 1, now + 1):
        stream.rhythm[part % RHYTHM_PARTS] = 0
        for slot in range(stream.topics_used):
            state.topics[slot].rhythm[part % RHYTHM_PARTS] = 0
    stream.day_part = now


@step
def review(state: State) -> None:
    """At fixed text counts: recalibrate, let the shares fade, prune below ε/K and forget."""
    settings, stream = state.settings[0], state.stream[0]
    calibrate(settings, stream)
    texts = 0.0
    for i in range(RHYTHM_PARTS):
        texts += stream.rhythm[i]
    stream.daily_texts = (
        texts * DAY_PARTS / min(max(stream.day_part, DAY_PARTS), RHYTHM_PARTS) if stream.readings_taken else 0
    )
    stream.birth_rate *= math.exp(-settings.review_every / 5000)

    # With many topics, ε/K of a window is less than a text, so the share is taken over a longer stretch.
    least_share = settings.epsilon / max(stream.live_topics, 1)
    stretch = max((stream.placed - stream.oldest + 1) / 3, 1 / least_share)
    fade, usual_fade = math.exp(-settings.review_every / stretch), math.exp(-settings.review_every / USUAL_TEXTS)
    recent_fade, lately_fade = (
        math.exp(-settings.review_every / RECENT_TEXTS),
        math.exp(-settings.review_every / LATELY_TEXTS),
    )
    stream.shared = (stream.shared + settings.review_every) * fade
    retirements, weakest, stalest = 0, NONE, NONE
    for slot in range(stream.topics_used):
        topic, standing = state.topics[slot], state.standings[slot]
        topic.share *= fade
        topic.usual *= usual_fade
        standing.recent *= recent_fade
        standing.lately *= lately_fade
        if topic.state == LIVE:
            set_prior(standing, stream.placed)
            if topic.share >= least_share * stretch or topic.since >= stream.oldest:
                topic.relevant_at = stream.elapsed
            elif retirements < _RETIREMENTS_AT_ONCE and (
                stream.readings_taken == 0 or stream.elapsed - topic.relevant_at >= settings.retire_seconds
            ):
                retirements += 1
                twin = _twin(state, slot, FADE_MERGE) if FADE_MERGE < 1 else NONE
                if twin != NONE:
                    update_signature(state, _merge(state, slot, twin))
                    continue
                add_notice(state, FADED, slot)
                change_state(state, slot, RETIRED)
                continue
            if weakest == NONE or topic.share < state.topics[weakest].share:
                weakest = slot
        elif topic.state == RETIRED:
            if stalest == NONE or topic.usual < state.topics[stalest].usual:
                stalest = slot
        elif topic.state != FREE and topic.since < stream.oldest:
            free_slot(state, slot)
    if stream.live_topics >= settings.max_topics and state.topics[weakest].state == LIVE:
        add_notice(state, FADED, weakest)
        change_state(state, weakest, RETIRED)
    if stream.retired_topics > settings.max_topics and stalest != NONE:
        change_state(state, stalest, GONE)
