"""A group of texts in brief: the sum of their vectors, and when they came.

A topic has a profile, and so has a theme, and so has any group that a rule wants to judge. Scaled to unit length, a
topic's sum is its row of H.
"""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f4, f8, i4, i8, record
from tracker.compiled.stack import local_array
from tracker.linalg.network import decay
from tracker.linalg.sparse import TERM, dot_marked, keep_largest, mark, sort_largest, squared_length, swap, unmark
from tracker.sentences.vectors import MEANING_SIZE
from tracker.topics.model.meanings import UNKNOWN, blended, product

PROFILE_WORDS = 256
_KEPT_WORDS = 160  # when it is full
LEADING_WORDS = 12
ARRIVALS = 32
# The texts of the stream over which each pace fades.
PACE_TEXTS = (150.0, 2000.0, 20000.0)
FAST, SLOW, USUAL = range(3)

PROFILE = record(
    length=i4,
    arrived=i4,
    count=i8,  # of its texts, less copies
    first=i8,  # the position of the first
    mass=f8,  # the texts in the sum, where old ones count for less
    square=f8,  # the sum's squared length,
    own_square=f8,  # and the part of that which the texts' own lengths make up
    meaning_length=i4,  # 0 where none of them has a meaning
    meaning_mass=f4,  # the same three for the sum of their meanings
    meaning_square=f4,
    meaning_own_square=f4,
    paces=(f4, len(PACE_TEXTS)),  # its texts, fading,
    paced_at=i8,  # as of this position
    arrivals=(i8, ARRIVALS),  # the positions of its latest texts, newest first,
    arrival_times=(f8, ARRIVALS),  # and the clock's elapsed seconds then
    terms=(TERM, PROFILE_WORDS),  # the sum, with its heaviest word first
    meaning=(f4, MEANING_SIZE),
)
PROFILE_LENGTHS = {"terms": "length", "arrivals": "arrived", "arrival_times": "arrived", "meaning": "meaning_length"}


@step
def clear(profile: Record) -> None:
    profile.length = profile.arrived = profile.count = profile.first = profile.paced_at = 0
    profile.mass = profile.square = profile.own_square = 0.0
    profile.meaning_length = profile.meaning_mass = profile.meaning_square = profile.meaning_own_square = 0
    for pace in range(len(PACE_TEXTS)):
        profile.paces[pace] = 0


@step
def terms_of(profile: Record) -> Array:
    return profile.terms[: profile.length]  # type: ignore[no-any-return]


@step
def _mean_cosine(square: float, own_square: float, mass: float) -> float:
    return max(square - own_square, 0.0) / max(mass * (mass - 1), 1.0)


@step
def word_cohesion(profile: Record) -> float:
    return _mean_cosine(profile.square, profile.own_square, profile.mass)


@step
def meaning_cohesion(profile: Record) -> float:
    if not profile.meaning_length:
        return UNKNOWN
    return _mean_cosine(profile.meaning_square, profile.meaning_own_square, profile.meaning_mass)


@step
def cohesion(profile: Record) -> float:
    """The mean cosine between two of its texts."""
    return blended(word_cohesion(profile), meaning_cohesion(profile))


@step
def meaning_cosine(profile: Record, meaning: Record) -> float:
    if not (meaning.scale and profile.meaning_length):
        return UNKNOWN
    return product(meaning.parts, profile.meaning) * float(meaning.scale) / math.sqrt(profile.meaning_square)


@step
def meanings_cosine(first: Record, second: Record) -> float:
    if not (first.meaning_length and second.meaning_length):
        return UNKNOWN
    return product(first.meaning, second.meaning) / math.sqrt(float(first.meaning_square) * second.meaning_square)


@step
def cosine_to(profile: Record, terms: Array, meaning: Record, places: Array) -> float:
    """Of a text."""
    mark(places, terms)
    by_words = dot_marked(places, terms, terms_of(profile))[0] / math.sqrt(max(profile.square, 1e-9))
    unmark(places, terms)
    return min(blended(by_words, meaning_cosine(profile, meaning)), 1.0)


@step
def profiles_cosine(marked: Record, other: Record, places: Array) -> float:
    by_words = dot_marked(places, terms_of(marked), terms_of(other))[0]
    return blended(by_words / math.sqrt(max(marked.square * other.square, 1e-18)), meanings_cosine(marked, other))


@step
def _fading(texts: int, pace: int) -> float:
    return decay(texts * (1 / PACE_TEXTS[pace]))


@step
def pace_at(profile: Record, pace: int, position: int) -> float:
    return float(profile.paces[pace] * _fading(position - profile.paced_at, pace))


@step
def _settle(profile: Record) -> None:
    """Drop the words that have no weight left, put the heaviest first, and measure the sum."""
    terms, kept, heaviest = profile.terms, 0, 0
    for i in range(profile.length):
        terms[kept].index, terms[kept].weight = terms[i].index, terms[i].weight
        heaviest = kept if terms[kept].weight > terms[heaviest].weight else heaviest
        kept += terms[kept].weight > 1e-4
    profile.length = kept
    if kept:
        swap(terms, 0, heaviest)
    profile.square = squared_length(terms[:kept])


@step
def _add_terms(profile: Record, terms: Array, scale: float, places: Array) -> None:
    own, is_added = profile.terms, local_array(PROFILE_WORDS, np.bool_)
    for i in range(len(terms)):
        is_added[i] = False
    mark(places, terms)
    for i in range(profile.length):
        place = places[own[i].index]
        if place:
            own[i].weight += scale * terms[place - 1].weight
            is_added[place - 1] = True
    unmark(places, terms)
    for i in range(len(terms) if scale > 0 else 0):
        if not is_added[i]:
            if profile.length == PROFILE_WORDS:
                profile.length = keep_largest(own, PROFILE_WORDS, _KEPT_WORDS)
            own[profile.length].index, own[profile.length].weight = terms[i].index, scale * terms[i].weight
            profile.length += 1
    _settle(profile)


@step
def _add_meanings(profile: Record, parts: Array, scale: float, mass: float, own_square: float) -> None:
    for i in range(0 if profile.meaning_length else MEANING_SIZE):
        profile.meaning[i] = 0
    for i in range(MEANING_SIZE):
        profile.meaning[i] += np.float32(scale) * np.float32(parts[i])
    profile.meaning_length, profile.meaning_square = MEANING_SIZE, product(profile.meaning, profile.meaning)
    profile.meaning_mass += mass
    profile.meaning_own_square = max(profile.meaning_own_square + own_square, 0.0)
    if profile.meaning_mass < 0.1 or profile.meaning_square < 1e-4:  # all that is left is rounding
        profile.meaning_length = profile.meaning_mass = profile.meaning_square = profile.meaning_own_square = 0


@step
def scale_meaning(profile: Record, scale: float, own_scale: float) -> None:
    for i in range(profile.meaning_length):
        profile.meaning[i] *= scale
    profile.meaning_mass, profile.meaning_square = profile.meaning_mass * scale, profile.meaning_square * scale * scale
    profile.meaning_own_square *= own_scale


@step
def _add_arrival(profile: Record, position: int, elapsed: float) -> None:
    place = min(profile.arrived, ARRIVALS - 1)
    if profile.arrived < ARRIVALS or position > profile.arrivals[place]:
        positions, times = profile.arrivals, profile.arrival_times
        while place > 0 and positions[place - 1] < position:
            positions[place], times[place] = positions[place - 1], times[place - 1]
            place -= 1
        positions[place], times[place], profile.arrived = position, elapsed, min(profile.arrived + 1, ARRIVALS)


@step
def _remove_arrival(profile: Record, position: int) -> None:
    positions, times, kept = profile.arrivals, profile.arrival_times, 0
    for i in range(profile.arrived):
        positions[kept], times[kept] = positions[i], times[i]
        kept += positions[i] != position
    profile.arrived = kept


@step
def count_text(
    profile: Record, terms: Array, meaning: Record, position: int, elapsed: float, sign: int, places: Array
) -> None:
    """Add a text's vector to the profile or, with a sign of -1, take it out."""
    _add_terms(profile, terms, float(sign), places)
    if meaning.scale:
        _add_meanings(profile, meaning.parts, float(sign * meaning.scale), float(sign), float(sign))
    profile.own_square = max(profile.own_square + sign * squared_length(terms), 0.0)
    profile.mass, profile.count = max(profile.mass + sign, 0.0), max(profile.count + sign, 0)
    now = max(position, profile.paced_at)
    for pace in range(len(PACE_TEXTS)):
        added = sign * _fading(now - position, pace)
        profile.paces[pace] = max(pace_at(profile, pace, now) + added, 0.0)
    profile.paced_at = now
    if sign > 0:
        profile.first = min(profile.first, position) if profile.first else position
        _add_arrival(profile, position, elapsed)
    else:
        _remove_arrival(profile, position)


@step
def pool(profile: Record, other: Record, weight: float, places: Array) -> None:
    """Add another group's texts to the profile or, with a weight below 0, take those of one of its parts out."""
    sign = 1 if weight > 0 else -1
    _add_terms(profile, terms_of(other), weight, places)
    if other.meaning_length:
        mass, own_square = weight * other.meaning_mass, weight * abs(weight) * other.meaning_own_square
        _add_meanings(profile, other.meaning, weight, mass, own_square)
    profile.own_square = max(profile.own_square + weight * abs(weight) * other.own_square, 0.0)
    profile.mass, profile.count = (
        max(profile.mass + weight * other.mass, 0.0),
        max(profile.count + sign * other.count, 0),
    )
    now = max(other.paced_at, profile.paced_at)
    for pace in range(len(PACE_TEXTS)):
        profile.paces[pace] = max(pace_at(profile, pace, now) + sign * pace_at(other, pace, now), 0.0)
    profile.paced_at = now
    profile.first = min(profile.first, other.first) if profile.first else other.first
    for i in range(other.arrived):
        if sign > 0:
            _add_arrival(profile, other.arrivals[i], other.arrival_times[i])
        else:
            _remove_arrival(profile, other.arrivals[i])


@step
def take_out(profile: Record, part: Record, places: Array) -> None:
    """The part's texts are taken to have faded as much as the profile's others."""
    fading = profile.mass * part.count / max(profile.count * part.mass, 1e-9)
    pool(profile, part, -min(max(fading, 1e-6), 1.0), places)


@step
def tidy(profile: Record, most_mass: float) -> None:
    """Put the leading words in order, and let old texts count for less, so that the profile can follow its story."""
    sort_largest(profile.terms, profile.length, LEADING_WORDS)
    if profile.mass > most_mass:
        scale = most_mass / profile.mass
        for i in range(profile.length):
            profile.terms[i].weight *= scale
        profile.mass, profile.own_square = most_mass, profile.own_square * scale * scale
        _settle(profile)
        scale_meaning(profile, scale, scale * scale)


@step
def drop_ignored(profile: Record, words: Array) -> None:
    for i in range(profile.length):
        profile.terms[i].weight *= not words[profile.terms[i].index].ignored
    _settle(profile)
