"""A live topic's later life: updates, changed keywords and retirement."""

import math

from tracker.compiled import Record, step
from tracker.linalg.sparse import sort_largest
from tracker.topics.calibration import calibrate
from tracker.topics.learning import update_signature
from tracker.topics.matching import LATELY_TEXTS, RECENT_TEXTS, set_prior
from tracker.topics.membership import usual_gap
from tracker.topics.merging import find_twin, merge
from tracker.topics.output import CHANGED, add_notice
from tracker.topics.rhythm import daily_texts
from tracker.topics.signatures import load_signature
from tracker.topics.slots import free_slot, retire, weakest_topic
from tracker.topics.state import GONE, LIVE, NONE, REVIEW_TEXTS, TOLD_WORDS, State
from tracker.topics.surges import USUAL_TEXTS
from tracker.topics.vocabulary import age_counts

STILL_TRUE = 0.75  # the part of the heaviest words' weight that those last told must keep
MERGES_AT_ONCE = 8
RETIREMENTS_AT_ONCE = 48
_SILENT_GAPS = 10
_BIRTH_RATE_TEXTS = 2500
_FADED = 1e-20  # added to fading counts, so that they never become denormal numbers, which are slow


@step
def _keywords_have_changed(state: State, slot: int) -> bool:
    """Whether the words of its last event have clearly fallen behind its heaviest."""
    topic, terms = state.topics[slot], state.work[0].terms
    if topic.taught < 1.5 * topic.taught_when_told + 10:
        return False
    size, heaviest, told, best_told = load_signature(state, slot), 0.0, 0.0, 0.0
    for i in range(sort_largest(terms, size, TOLD_WORDS)):
        heaviest += terms[i].weight
    for i in range(size):
        for j in range(TOLD_WORDS):
            if terms[i].index == topic.told[j]:
                told, best_told = told + terms[i].weight, max(best_told, terms[i].weight)
    return bool(size > 0 and (told < STILL_TRUE * heaviest or best_told < STILL_TRUE * terms[0].weight))


@step
def update_topic(state: State, slot: int) -> int:
    """Update a topic's row of H, and follow what comes of that. Returns the slot that the topic is in afterwards."""
    update_signature(state, slot)
    for _ in range(MERGES_AT_ONCE):
        twin = find_twin(state, slot, state.stream[0].merge_cosine)
        if twin == NONE:
            break
        slot = merge(state, slot, twin)
    if _keywords_have_changed(state, slot):
        add_notice(state, CHANGED, slot)
    return slot


@step
def _fade_counts(state: State, share_texts: float) -> None:
    stream = state.stream[0]
    lately, recent = math.exp(-REVIEW_TEXTS / LATELY_TEXTS), math.exp(-REVIEW_TEXTS / RECENT_TEXTS)
    share, usual = math.exp(-REVIEW_TEXTS / share_texts), math.exp(-REVIEW_TEXTS / USUAL_TEXTS)
    stream.recent, stream.share, stream.usual = stream.recent * recent, stream.share * share, stream.usual * usual
    stream.usual_seconds *= usual
    stream.birth_rate *= math.exp(-REVIEW_TEXTS / _BIRTH_RATE_TEXTS)
    for slot in range(stream.topics_used):
        standing = state.standings[slot]
        standing.lately, standing.recent = standing.lately * lately + _FADED, standing.recent * recent + _FADED
        standing.share, standing.usual = standing.share * share + _FADED, standing.usual * usual + _FADED
        if standing.state == LIVE:
            set_prior(standing, stream)


@step
def _has_faded(topic: Record, stream: Record) -> bool:
    """A topic that is small but steady would only be revived again, and a newborn one needs time."""
    is_silent = topic.last_position < max(stream.oldest, stream.placed - _SILENT_GAPS * usual_gap(topic))
    return bool(is_silent and topic.since < stream.oldest)


@step
def _prune(state: State, least_share: float) -> None:
    """Retire the topics that have stayed below ε/K. One that was a side of another joins that instead."""
    settings, stream, retirements = state.settings[0], state.stream[0], 0
    for slot in range(stream.topics_used):
        standing = state.standings[slot]
        if standing.state == GONE and state.topics[slot].since < stream.oldest:
            free_slot(state, slot)
        elif standing.state != LIVE:
            continue
        elif standing.share >= least_share * stream.share:
            standing.relevant_at = stream.elapsed
        elif stream.has_times and stream.elapsed - standing.relevant_at < settings.retire_seconds:
            continue
        elif _has_faded(state.topics[slot], stream) and retirements < RETIREMENTS_AT_ONCE:
            retirements += 1
            twin = find_twin(state, slot, stream.fade_merge_cosine)
            if twin == NONE:
                retire(state, slot)
            else:
                merge(state, slot, twin)
    # The limit may have been lowered.
    for _ in range(min(stream.live_topics - settings.max_topics, RETIREMENTS_AT_ONCE - retirements)):
        retire(state, weakest_topic(state.standings[: stream.topics_used], LIVE, NONE))


@step
def review(state: State) -> None:
    """What happens at fixed text counts."""
    stream = state.stream[0]
    calibrate(state)
    age_counts(stream, state.words)
    stream.daily_texts = daily_texts(stream)
    # With many topics, ε/K of a window is less than a text, so the share is taken over a longer stretch.
    least_share = state.settings[0].epsilon / max(stream.live_topics, 1)
    _fade_counts(state, max((stream.placed - stream.oldest + 1) / 3, 1 / least_share))
    _prune(state, least_share)
