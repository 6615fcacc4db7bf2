"""Taking words out of a running model, when `text.ignore` grows."""

from tracker.compiled import Array, kernel
from tracker.topics.learning import update_signature
from tracker.topics.state import RETIRED, State


@kernel
def drop_words(state: State, slots: Array) -> None:
    """Bar words from H. A topic that has no others gets no more texts, and fades."""
    for i in range(len(slots)):
        word = state.words[slots[i]]
        word.ignored, word.last_cell = True, 0
    for slot in range(state.stream[0].topics_used):
        if state.standings[slot].state <= RETIRED:
            update_signature(state, slot)
