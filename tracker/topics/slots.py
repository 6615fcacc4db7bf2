"""Opening and closing the slots that topics live in."""

from tracker.compiled import step
from tracker.topics.matching import set_prior
from tracker.topics.signatures import link, unlink
from tracker.topics.state import EXAMPLES, FREE, GONE, LIVE, NONE, PARTNERS, RETIRED, RHYTHM_PARTS, State


@step
def open_topic(state: State) -> int:
    """The slot of a new, live topic without words."""
    stream = state.stream[0]
    slot = stream.free_topic
    if slot == NONE:
        slot = stream.topics_used
        stream.topics_used += 1
    else:
        stream.free_topic = state.topics[slot].into
    topic, standing = state.topics[slot], state.standings[slot]
    topic.id, topic.state, topic.since, topic.parent = stream.next_topic_id, LIVE, stream.placed, NONE
    stream.next_topic_id += 1
    stream.live_topics += 1
    topic.size = topic.total_size = topic.taught = topic.taught_at_update = topic.texts = topic.support = 0
    topic.arrived = topic.alarm_level = topic.alarm_position = topic.last_position = topic.wording.length = 0
    topic.mass = topic.share = topic.usual = topic.alarm_time = standing.recent = standing.lately = 0.0
    topic.first_position, topic.first_time, topic.last_time = stream.read, stream.time, stream.time
    topic.relevant_at = stream.elapsed
    set_prior(standing, stream.placed)
    for i in range(PARTNERS):
        topic.partners[i], topic.overlaps[i] = NONE, 0
    for i in range(EXAMPLES):
        topic.examples[i], topic.example_scores[i] = 0, 0
    for i in range(RHYTHM_PARTS):
        topic.rhythm[i] = 0
    return int(slot)


@step
def change_state(state: State, slot: int, new_state: int) -> None:
    """Move a live or retired topic to another state, and to that state's index."""
    topic, stream = state.topics[slot], state.stream[0]
    unlink(state, slot)
    stream.live_topics += (new_state == LIVE) - (topic.state == LIVE)
    stream.retired_topics += (new_state == RETIRED) - (topic.state == RETIRED)
    topic.state, topic.since, topic.into, topic.relevant_at = new_state, stream.placed, NONE, stream.elapsed
    if new_state != GONE:
        link(state, slot)


@step
def free_slot(state: State, slot: int) -> None:
    topic, stream = state.topics[slot], state.stream[0]
    topic.state, topic.into, stream.free_topic = FREE, stream.free_topic, slot
