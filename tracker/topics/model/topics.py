"""The table of topics and themes. A row's number is its slot, and slots are in order of birth."""

import math
from typing import NamedTuple

import numpy as np

from tracker.compiled import Array, Record, kernel, step
from tracker.compiled.layout import f4, f8, i1, i4, i8, record, u1, u4
from tracker.linalg.sparse import TERM
from tracker.topics.model.incidents import INCIDENT
from tracker.topics.model.profile import LEADING_WORDS, PROFILE, PROFILE_LENGTHS, drop_ignored, tidy
from tracker.topics.model.tables import NONE, Columns, Table, new_numbers, taken

EXAMPLES = 5
TOLD_WORDS = 5
WORDING_BYTES = 480
RHYTHM_PARTS = 32

# A row's state. One that is gone was merged, dissolved or forgotten, and waits for the table to be packed.
LIVE, RETIRED, THEME, GONE = range(4)
# What a user has settled about a topic: nothing; that it keeps its id; that it also stays in one piece.
FREE, KEPT, WHOLE = range(3)

COUNTS = Table(
    "topic_counts",
    record(
        rows=i8,
        live=i8,
        retired=i8,
        next_topic_id=i8,
        next_theme_id=i8,  # never above that, so whoever reserves topic ids reserves these too
        events=i8,
    ),
    defaults={"next_topic_id": 1, "next_theme_id": 1},
    derived=("rows", "live", "retired"),
)

# What is read of all rows at once.
STANDINGS = Table(
    "standings",
    record(
        state=i4,
        theme=i4,  # a topic's, as a slot
        share=f4,  # its texts, fading: the sum of its column of W
        worth=f4,  # its texts when it retired, fading far more slowly
        relevant_at=f8,  # the clock's elapsed seconds when that was last above ε/K
    ),
    defaults={"theme": NONE},
)

PROFILES = Table("profiles", PROFILE, lengths=PROFILE_LENGTHS)

WORDING = record(length=i4, letters=(u1, WORDING_BYTES))  # keywords in UTF-8, a line each

# A ring of counts by part of the day.
RHYTHM = record(part=i8, counts=(f4, RHYTHM_PARTS))

DETAILS = Table(
    "topics",
    record(
        id=i8,
        since=i8,  # the position at which it took its state
        pinned=i1,
        members=i8,  # a theme's topics
        reviewed_count=i8,  # its profile's count at its last review
        strain=f4,  # how badly its latest texts have fitted it
        indexed=i4,
        leading=(TERM, LEADING_WORDS),  # the heaviest of its row of H then, by which texts find it
        texts=i8,
        first_position=i8,
        last_position=i8,
        first_time=f8,
        last_time=f8,
        rhythm=RHYTHM,
        incident=INCIDENT,
        news_position=i8,  # of its last event with a severity
        news_time=f8,
        examples=(i8, EXAMPLES),  # positions
        example_scores=(f4, EXAMPLES),
        example_prints=(i8, EXAMPLES),
        told=(i4, TOLD_WORDS),  # its heaviest words when it got its label,
        count_when_told=i8,
        wording=WORDING,  # and its keywords then
    ),
    defaults={"told": NONE, "first_time": math.nan, "last_time": math.nan},
    lengths={"leading": "indexed", "wording.letters": "wording.length"},
)

# The leading word k of the topic in a slot is posting slot * LEADING_WORDS + k. Links are those numbers plus 1.
POSTING = record(weight=f4, following=u4, preceding=u4)
# A word has two lists of postings, so that a search can pass over the many topics in which it is light.
HEAVY, LIGHT = range(2)
_HEAVY_WEIGHT = 0.3
HEAD = record(first=(u4, 2), postings=i4)


class Topics(NamedTuple):
    counts: Array
    standings: Array
    profiles: Array
    details: Array
    postings: Array
    heads: Array  # by word
    tallies: Array  # by slot: sums in the making, which are 0 between calls
    tallied: Array  # room to list the slots that have one

    @classmethod
    def open(cls, counts: Array, standings: Array, profiles: Array, details: Array, words: int, spare: int) -> "Topics":
        counts["rows"], capacity = len(standings), 5 * len(standings) // 4 + spare
        counts["live"], counts["retired"] = np.bincount(standings["state"], minlength=2)[:2]
        topics = cls(
            *(counts, STANDINGS.padded(standings, capacity), PROFILES.padded(profiles, capacity)),
            *(DETAILS.padded(details, capacity), np.zeros(capacity * LEADING_WORDS, POSTING), np.zeros(words, HEAD)),
            *(np.zeros(capacity, np.float32), np.zeros(capacity + 1, np.int32)),
        )
        _post_all(topics)
        return topics

    @classmethod
    def load(cls, columns: Columns, words: int) -> "Topics":
        rows = STANDINGS.rows(columns), PROFILES.rows(columns), DETAILS.rows(columns)
        return cls.open(COUNTS.single(columns), *rows, words, 0)

    def columns(self) -> tuple[dict[str, Array], Array]:
        """Also each row's number in them."""
        *rows, new_slots = self._packed_rows()
        columns = COUNTS.columns(self.counts)
        for table, each in zip((STANDINGS, PROFILES, DETAILS), rows, strict=True):
            columns |= table.columns(each)
        return columns, new_slots

    def slots(self, *states: int) -> Array:
        return np.flatnonzero(np.isin(self.standings["state"][: self.counts["rows"][0]], states))

    def packed(self, spare: int) -> tuple["Topics", Array]:
        """Without the rows that are gone, and with room for more. Also each row's new slot."""
        standings, profiles, details, new_slots = self._packed_rows()
        return self.open(self.counts, standings, profiles, details, len(self.heads), spare), new_slots

    def words(self) -> Array:
        """The slots of the words that it holds."""
        slots = self.slots(LIVE, RETIRED, THEME)
        return np.concatenate([terms["index"][slots][used[slots]] for terms, used in self._word_lists()])

    def with_words(self, capacity: int, new_slots: Array | None) -> "Topics":
        """For a vocabulary of this capacity, whose words may have moved."""
        if new_slots is not None:
            for terms, used in self._word_lists():
                terms["index"][used] = new_slots[terms["index"][used]]
            self.details["told"] = new_slots[self.details["told"]]
        topics = self._replace(heads=np.zeros(capacity, HEAD))
        _post_all(topics)
        return topics

    def _word_lists(self) -> list[tuple[Array, Array]]:
        lists = (self.profiles["terms"], self.profiles["length"]), (self.details["leading"], self.details["indexed"])
        is_kept = self.standings["state"] != GONE
        return [(terms, np.arange(terms.shape[1]) < (lengths * is_kept)[:, None]) for terms, lengths in lists]

    def _packed_rows(self) -> tuple[Array, Array, Array, Array]:
        kept = self.slots(LIVE, RETIRED, THEME)
        standings, new_slots = taken(self.standings, kept), new_numbers(kept, len(self.standings))
        standings["theme"] = new_slots[standings["theme"]]
        return standings, taken(self.profiles, kept), taken(self.details, kept), new_slots


@step
def add_row(topics: Topics, state: int, position: int, elapsed: float) -> int:
    """A blank topic or theme, under the next id of its kind."""
    counts = topics.counts[0]
    slot, counts.rows = counts.rows, counts.rows + 1
    topics.details[slot].id = counts.next_theme_id if state == THEME else counts.next_topic_id
    counts.next_theme_id += state == THEME
    counts.next_topic_id += state != THEME
    topics.standings[slot].state = GONE
    set_state(topics, slot, state, position, elapsed)
    return int(slot)


@step
def set_state(topics: Topics, slot: int, state: int, position: int, elapsed: float) -> None:
    counts, standing = topics.counts[0], topics.standings[slot]
    counts.live += int(state == LIVE) - int(standing.state == LIVE)
    counts.retired += int(state == RETIRED) - int(standing.state == RETIRED)
    standing.state, standing.relevant_at, topics.details[slot].since = state, elapsed, position
    if state == GONE:
        _unpost(topics, slot)


@step
def widen_lifetime(detail: Record, position: int, time: float) -> None:
    if position < detail.first_position or detail.first_position == 0:
        detail.first_position, detail.first_time = position, time
    if position > detail.last_position:
        detail.last_position, detail.last_time = position, time


@step
def _post(topics: Topics, slot: int) -> None:
    detail, postings = topics.details[slot], topics.postings
    for k in range(detail.indexed):
        number, head = slot * LEADING_WORDS + k, topics.heads[detail.leading[k].index]
        posting, kind = postings[number], HEAVY if detail.leading[k].weight >= _HEAVY_WEIGHT else LIGHT
        posting.weight, posting.following, posting.preceding = detail.leading[k].weight, head.first[kind], 0
        if posting.following:
            postings[posting.following - 1].preceding = number + 1
        head.first[kind], head.postings = number + 1, head.postings + 1


@step
def _unpost(topics: Topics, slot: int) -> None:
    detail, postings = topics.details[slot], topics.postings
    for k in range(detail.indexed):
        posting, head = postings[slot * LEADING_WORDS + k], topics.heads[detail.leading[k].index]
        if posting.preceding:
            postings[posting.preceding - 1].following = posting.following
        else:
            head.first[HEAVY if posting.weight >= _HEAVY_WEIGHT else LIGHT] = posting.following
        if posting.following:
            postings[posting.following - 1].preceding = posting.preceding
        head.postings -= 1
    detail.indexed = 0


@kernel
def _post_all(topics: Topics) -> None:
    for slot in range(topics.counts[0].rows):
        _post(topics, slot)


@step
def refresh(topics: Topics, slot: int, most_mass: float) -> None:
    """Let texts find a topic by the words that lead it now."""
    profile, detail = topics.profiles[slot], topics.details[slot]
    _unpost(topics, slot)
    tidy(profile, most_mass)
    detail.reviewed_count, detail.strain = profile.count, 0
    if topics.standings[slot].state != THEME:
        detail.indexed = min(profile.length, LEADING_WORDS)
        for k in range(detail.indexed):
            term = profile.terms[k]
            detail.leading[k].index, detail.leading[k].weight = term.index, term.weight / math.sqrt(profile.square)
        _post(topics, slot)


@kernel
def refresh_words(topics: Topics, words: Array) -> None:
    """Take the ignored words out of every topic. One that has no others gets no more texts, and fades."""
    for slot in range(topics.counts[0].rows):
        if topics.standings[slot].state != GONE:
            length = topics.profiles[slot].length
            drop_ignored(topics.profiles[slot], words)
            topics.details[slot].wording.length *= topics.profiles[slot].length == length
            refresh(topics, slot, math.inf)
