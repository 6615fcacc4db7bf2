"""Topics that turn out to be the same."""

from tracker.compiled import Record, step
from tracker.linalg.sparse import sort_largest
from tracker.topics.index import take_overlap, tally_topics
from tracker.topics.learning import pool_sums, update_signature
from tracker.topics.matching import set_prior
from tracker.topics.membership import usual_gap, widen_lifetime
from tracker.topics.output import MERGED, add_notice
from tracker.topics.signatures import load_signature
from tracker.topics.slots import change_state
from tracker.topics.state import GONE, LIVE, NONE, RHYTHM_PARTS, State
from tracker.topics.surges import note_arrival

MERGE_RIVAL = 0.55  # where a third topic is near too, they share a theme and not a story
SURELY_SAME = 0.85
CHILD_PATIENCE = 4.0  # a topic that split off stays apart until it is silent for this many of its usual gaps
_CANDIDATES = 6


@step
def _is_active_child(child: Record, parent: Record, position: int) -> bool:
    patience = CHILD_PATIENCE * (usual_gap(child) + 10)
    return bool(child.parent == parent.id and position - child.last_position < patience)


@step
def find_twin(state: State, slot: int, least_cosine: float) -> int:
    """The live topic that this one is the same as, if any."""
    topic, near, position = state.topics[slot], state.work[0].near_topics, state.stream[0].placed
    count = tally_topics(state, load_signature(state, slot), LIVE)
    for i in range(count):
        near[i].weight = take_overlap(state.work[0], near[i].index)[0]
    count = sort_largest(near, count, _CANDIDATES)  # the topic itself is first
    least_cosine += MERGE_RIVAL * near[3].weight if count > 3 else 0.0
    twin, widest_margin = NONE, 0.0
    for i in range(count):
        candidate, other = near[i].index, state.topics[near[i].index]
        if candidate == slot:
            continue
        # A busy story has more sides to it.
        needed = least_cosine / max(state.standings[slot].prior, state.standings[candidate].prior)
        needed = max(needed, state.stream[0].least_cosine)
        if needed > SURELY_SAME or _is_active_child(topic, other, position) or _is_active_child(other, topic, position):
            needed = SURELY_SAME
        if near[i].weight - needed > widest_margin:
            twin, widest_margin = candidate, near[i].weight - needed
    return twin


@step
def merge(state: State, first: int, second: int) -> int:
    """Fold the smaller topic into the bigger, and return that one's slot."""
    kept, lost = (first, second) if state.topics[first].texts >= state.topics[second].texts else (second, first)
    topic, other = state.topics[kept], state.topics[lost]
    add_notice(state, MERGED, lost).other = topic.id
    change_state(state, lost, GONE)
    other.into = kept
    pool_sums(state, kept, lost)
    update_signature(state, kept)

    topic.texts += other.texts
    topic.support += other.support
    widen_lifetime(topic, other.first_position, other.first_time)
    widen_lifetime(topic, other.last_position, other.last_time)
    if other.alarm_position > topic.alarm_position:
        topic.alarm_level, topic.alarm_position = other.alarm_level, other.alarm_position
        topic.alarm_time = other.alarm_time
    for i in range(other.arrived):
        note_arrival(topic, other.arrivals[i], other.arrival_times[i])
    for i in range(RHYTHM_PARTS):
        topic.rhythm[i] += other.rhythm[i]
    standing, absorbed = state.standings[kept], state.standings[lost]
    standing.lately += absorbed.lately
    standing.recent += absorbed.recent
    standing.share += absorbed.share
    standing.usual += absorbed.usual
    set_prior(standing, state.stream[0])
    return kept
