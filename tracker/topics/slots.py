"""Opening and closing the slots that topics live in."""

from tracker.compiled import Array, step
from tracker.topics.index import link, unlink
from tracker.topics.matching import set_prior
from tracker.topics.output import FADED, add_notice
from tracker.topics.signatures import load_signature, store_signature
from tracker.topics.state import EXAMPLES, FREE, GONE, LIVE, NONE, PARTNERS, RETIRED, RHYTHM_PARTS, TOLD_WORDS, State

RETIRED_WORDS = 24  # are enough to know a topic again, and keep that index small


@step
def open_topic(state: State) -> int:
    """The slot of a new, live topic without words."""
    stream, slot = state.stream[0], state.stream[0].free_topic
    if slot == NONE:
        slot = stream.topics_used
        stream.topics_used += 1
    else:
        stream.free_topic = state.topics[slot].into
    topic, standing = state.topics[slot], state.standings[slot]
    topic.id, topic.since, topic.parent = stream.next_topic_id, stream.read, NONE
    stream.next_topic_id += 1
    stream.live_topics += 1
    topic.size = topic.total_size = topic.taught = topic.taught_at_update = topic.texts = topic.support = 0
    topic.arrived = topic.last_position = topic.wording.length = 0
    topic.alarm_level = topic.alarm_position = topic.news_position = 0
    topic.alarm_time = topic.news_time = 0.0
    topic.first_position, topic.first_time, topic.last_time = stream.read, stream.time, stream.time
    standing.state, standing.relevant_at = LIVE, stream.elapsed
    standing.lately = standing.recent = standing.share = standing.usual = 0.0
    set_prior(standing, stream)
    for i in range(PARTNERS):
        topic.partner_ids[i], topic.overlaps[i] = NONE, 0
    for i in range(TOLD_WORDS):
        topic.told_in_surge[i] = NONE
    for i in range(EXAMPLES):
        topic.examples[i], topic.example_scores[i] = 0, 0
    for i in range(RHYTHM_PARTS):
        topic.rhythm[i] = 0
    return int(slot)


@step
def change_state(state: State, slot: int, new_state: int) -> None:
    """Move a live or retired topic to another state, and to that state's index."""
    topic, standing, stream = state.topics[slot], state.standings[slot], state.stream[0]
    unlink(state, slot)
    stream.live_topics += (new_state == LIVE) - (standing.state == LIVE)
    stream.retired_topics += (new_state == RETIRED) - (standing.state == RETIRED)
    standing.state, standing.relevant_at, topic.since, topic.into = new_state, stream.elapsed, stream.read, NONE
    if new_state == RETIRED:
        store_signature(state, slot, load_signature(state, slot), RETIRED_WORDS)
        standing.lately = standing.recent = 0  # from now on they count the texts near it
    if new_state != GONE:
        link(state, slot)


@step
def weakest_topic(standings: Array, which: int, spared: int) -> int:
    """The slot of the live topic with the least share, or of the retired one that mattered least."""
    weakest, least = NONE, 0.0
    for slot in range(len(standings)):
        standing = standings[slot]
        strength = standing.share if which == LIVE else standing.usual
        if standing.state == which and slot != spared and (weakest == NONE or strength < least):
            weakest, least = slot, strength
    return weakest


@step
def retire(state: State, slot: int) -> None:
    stream = state.stream[0]
    add_notice(state, FADED, slot)
    if stream.retired_topics >= state.settings[0].max_topics:
        change_state(state, weakest_topic(state.standings[: stream.topics_used], RETIRED, NONE), GONE)
    change_state(state, slot, RETIRED)


@step
def free_slot(state: State, slot: int) -> None:
    stream = state.stream[0]
    state.standings[slot].state, state.topics[slot].into, stream.free_topic = FREE, stream.free_topic, slot
