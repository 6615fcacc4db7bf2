"""How a burst lies among the topics: one of them rising as a whole, something inside one, or a tag across them all."""

import math
from typing import NamedTuple

from tracker.compiled import Array, Record, step
from tracker.linalg.sparse import dot_marked, mark, unmark
from tracker.topics.alarms.bursts import Outlook, burst_surprise
from tracker.topics.alarms.rhythm import share_at_this_hour
from tracker.topics.model import Model
from tracker.topics.model.profile import USUAL, cohesion, pace_at, terms_of
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import LIVE, WHOLE
from tracker.topics.model.window import text_at, topic_at

_PACE = 2.0  # a burst's texts per second against its usual ones
_TAG_SHARE = 0.25  # of the stream
_MOSTLY = 0.7
_LEANING = 1.6  # how much likelier than by chance two of an incident's texts are in one topic
_HASH = ord("#")


class Spread(NamedTuple):
    main: int  # the live topic that has the most of its texts, or NONE,
    held: int  # and how many
    settled: int  # its texts in topics that are far bigger than it,
    pairs: float  # the pairs of those that share a topic,
    chance_pairs: float  # and how many would by chance


@step
def usual_share(model: Model, slot: int, less: float) -> float:
    """A topic's or a theme's, without so many of its latest texts."""
    usual = pace_at(model.topics.profiles[slot], USUAL, model.window.bounds[0].placed)
    return float(max(usual - less, 0.0) / max(model.norms[0].usual - less, 1.0))


@step
def spread_of(model: Model, members: Array) -> Spread:
    main, held, settled, pairs, shares = NONE, 0, 0, 0.0, 0.0
    for i in range(len(members)):
        slot, count = topic_at(model.window, members[i]), 0
        if slot != NONE and model.topics.standings[slot].state == LIVE:
            for j in range(i, len(members)):
                count += topic_at(model.window, members[j]) == slot
            main, held = (slot, count) if count > held else (main, held)
            if model.topics.profiles[slot].count > 3 * len(members):
                settled, pairs, shares = settled + 1, pairs + count - 1, shares + usual_share(model, slot, 0.0)
    return Spread(main, held, settled, pairs, shares * (settled - 1) / 2)


@step
def is_tag(model: Model, outlook: Outlook, tuning: Record, burst: Record, likeness: Record, spread: Spread) -> bool:
    """Whether one word has risen in texts that are otherwise like any others. In doubt, it waits for more of them."""
    if likeness.sameness > 0.5 or likeness.company >= tuning.company * (1 + 2 * (spread.settled == burst.count)):
        return False
    if model.vocabulary.spellings[likeness.lead].letters[0] == _HASH or burst.count > _TAG_SHARE * burst.span:
        return spread.held < burst.count or not spread.settled
    is_unsure = burst.count < 2 * outlook.size and spread.held < burst.count
    return bool(
        spread.settled >= _MOSTLY * burst.count and (is_unsure or spread.pairs < _LEANING * spread.chance_pairs)
    )


@step
def _share_in_span(profile: Record, now: int, span: int) -> float:
    count = 0
    while count < profile.arrived and profile.arrivals[count] > now - span:
        count += 1
    return count / (now - profile.arrivals[count - 1] + 1 if count == len(profile.arrivals) else span)


@step
def is_inside(model: Model, outlook: Outlook, burst: Record, slot: int) -> bool:
    """Whether a word has risen far more than the topic has, which is far bigger than the burst."""
    profile = model.topics.profiles[slot]
    if burst.word == NONE or profile.count <= 3 * burst.count:
        return False
    share = _share_in_span(profile, outlook.now, burst.span)
    lift = share / max(usual_share(model, slot, share * burst.span) * outlook.originals, 1e-9)
    return burst_surprise(burst.count, burst.span, burst.expected * max(lift, 1.0)) >= outlook.surprise


@step
def is_departure(model: Model, tuning: Record, summed: Record, slot: int) -> bool:
    """Whether a burst is clearly less like its far bigger topic than as many of its other texts would be."""
    profile, texts = model.topics.profiles[slot], summed.mass
    if profile.count <= 3 * texts or model.topics.details[slot].pinned == WHOLE:
        return False
    length = math.sqrt(summed.square)
    mark(model.vocabulary.places, terms_of(summed))
    product = dot_marked(model.vocabulary.places, terms_of(summed), terms_of(profile))[0]
    unmark(model.vocabulary.places, terms_of(summed))
    usual = math.sqrt(texts * cohesion(profile) / (1 + (texts - 1) * cohesion(profile)))
    return bool(product < tuning.whole * usual * length * math.sqrt(profile.square))


@step
def is_usual_now(model: Model, outlook: Outlook, burst: Record, slot: int) -> bool:
    """Whether a topic is as busy at this hour on other days."""
    began = text_at(model.window, burst.positions[burst.count - 1]).elapsed
    hourly = share_at_this_hour(model.norms[0].rhythm, model.topics.details[slot].rhythm, began) * outlook.originals
    share = max(_share_in_span(model.topics.profiles[slot], outlook.now, burst.span), burst.count / burst.span)
    expected = max(burst.expected, hourly * burst.count / burst.span / share)
    return burst_surprise(burst.count, burst.span, expected) < outlook.surprise


@step
def is_faster(norms: Record, outlook: Outlook, burst: Record, seconds: float) -> bool:
    """A share also rises when the other topics go quiet for the night."""
    return not burst.count * norms.usual_seconds < _PACE * burst.expected * norms.usual / outlook.originals * seconds
