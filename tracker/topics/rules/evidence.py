"""What the networks are told about a text and a group of texts, or about two groups."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f4, i4, record
from tracker.compiled.stack import local_array
from tracker.linalg.network import evaluate, rough_log
from tracker.topics.model.meanings import UNKNOWN, blended
from tracker.topics.model.norms import meaning_spread
from tracker.topics.model.profile import FAST, PROFILE_WORDS, SLOW, cohesion, meaning_cohesion, pace_at, word_cohesion
from tracker.topics.model.vocabulary import Vocabulary, bond_between, capital_share, word_rate
from tracker.topics.rules.weighing import word_burst, word_clumping

# Inputs stop growing at about the size that the fit has seen, so that a stream is judged alike all year.
_LONG_AGO, _MATURE_STREAM, _BIG_GROUP = 10_000, 3000, 500  # texts
_HOUR = 3600.0

# How a vector's words meet those of another, which is a group's sum. Counts and ratios are given as logarithms.
OVERLAP = record(
    cosine=f4,
    against_nearest=f4,  # against the usual cosine to a text's nearest neighbour
    mean_cosine=f4,  # between their texts, against that to a text's farthest neighbour
    phrase=f4,  # the part of the words' cosine that one word or name gives,
    phrase_burst=f4,  # that word's latest rate against its usual one,
    phrase_rarity=f4,
    phrase_clumping=f4,
    phrase_named=f4,  # and how often it is capitalised
    rest=f4,  # the cosine of the other words,
    rest_mean=f4,  # and their mean cosine
    named=f4,  # the part of the cosine that capitalised words give
    shared=f4,  # words
    covered=f4,  # the part of the vector that lies in shared words,
    shared_names=f4,  # and in shared names
    other_top=f4,  # the weight that it gives to the other's heaviest word
    typical=f4,  # how many of the other's texts have its words,
    exclusive=f4,  # how many of those words' texts the other has,
    likelihood=f4,  # and how much likelier they are there than in the stream
)

# It comes last, and is all 0 unless both sides have a meaning. Then a second network judges, which reads it too.
MEANING_EVIDENCE = record(
    spread=f4,  # of the stream's chance cosines
    cosine=f4,
    word_cosine=f4,
    mean_cosine=f4,  # between their texts,
    clearness=f4,  # and that in spreads
    own_cohesion=f4,
    other_cohesion=f4,
    lead=f4,  # of a text's cosine over that to any other candidate
)

_SHARED_WORD = record(word=i4, own=f4, theirs=f4, part=f4)

GROUP = record(
    texts=f4,
    cohesion=f4,  # against the cosine to a text's farthest neighbour
    rest_cohesion=f4,  # the same without its heaviest word
    top_part=f4,  # of its length, in that word
    gap=f4,  # since its last text,
    hours=f4,  # and that in time
    fast=f4,  # its paces
    slow=f4,
    age=f4,
)

# Nothing here depends on the topics, or a model with none would learn to expect none.
STREAM = record(log_length=f4, capitals=f4, nearest=f4, farthest=f4, has_times=f4, youth=f4)

TEXT_EVIDENCE = record(
    overlap=OVERLAP,
    group=GROUP,
    stream=STREAM,
    votes=f4,  # the group's part of the text's neighbours, by their squared cosines,
    voters=f4,  # and by their number
    nearest=f4,  # the cosine to the nearest of those,
    nearest_gap=f4,  # and how far apart in the stream they are
    nearest_of_all=f4,
    nearest_free=f4,  # of the neighbours that have no topic
    free_votes=f4,
    length=f4,
    names=f4,  # the part of the text that lies in capitalised words
    waited=f4,
    head_start=f4,  # how long before the group's first text it came
    rival_cosine=f4,  # the best of the other candidates'
    against_rival=f4,
    rival_likelihood=f4,
    rivals=f4,  # that are about as near
    is_cluster=f4,  # of the emerging set,
    surprise=f4,  # and if so, how unlikely by chance
    meaning=MEANING_EVIDENCE,
)

KIN_EVIDENCE = record(
    overlap=OVERLAP,
    own=GROUP,
    other=GROUP,
    stream=STREAM,
    votes=f4,  # the other's part of the neighbours of its latest texts,
    own_votes=f4,  # its own part of them,
    votes_back=f4,  # and the same for the other's texts
    other_votes=f4,
    nearest=f4,
    mingling=f4,  # how often the two take turns in the stream
    names=f4,  # the part of its sum that lies in capitalised words
    likeness=f4,  # the mean cosine between them against that within them
    against_rival=f4,
    is_part=f4,  # it lies within the other so far
    is_theme=f4,
    meaning=MEANING_EVIDENCE,
)


@step
def describe_meaning(
    evidence: Record, cosine: float, length: float, cohesion: float, other: Record, norms: Record
) -> None:
    """`length` is that of the mean of the own side's meanings, and `cohesion` their mean cosine."""
    evidence.spread = evidence.cosine = evidence.word_cosine = evidence.mean_cosine = evidence.clearness = 0
    evidence.own_cohesion = evidence.other_cohesion = evidence.lead = 0
    if cosine != UNKNOWN:
        evidence.spread, evidence.cosine = meaning_spread(norms), cosine
        evidence.mean_cosine = cosine * length * math.sqrt(other.meaning_square) / max(other.meaning_mass, 1.0)
        evidence.clearness = min(evidence.mean_cosine / evidence.spread, 12.0)
        evidence.own_cohesion, evidence.other_cohesion = cohesion, meaning_cohesion(other)


@step
def _describe_phrase(
    overlap: Record, shared: Array, square: float, other_square: float, vocabulary: Vocabulary
) -> float:
    """What the two sides share beyond their strongest word, and its partner. Returns that part of their product."""
    total, first, second = 0.0, 0, 0
    for i in range(len(shared)):
        total += shared[i].part
        if shared[i].part > shared[first].part:
            first, second = i, first
        elif second == first or shared[i].part > shared[second].part:
            second = i
    top, partner, word = shared[first], shared[second], vocabulary.words[shared[first].word]
    bond = bond_between(word, vocabulary.words[partner.word]) if first != second else 0.0
    rest = max(total - top.part - bond * partner.part, 0.0)
    own_left = max(square - top.own**2 - bond * partner.own**2, 0.0) + 0.05 * square
    other_left = max(other_square - top.theirs**2 - bond * partner.theirs**2, 0.0) + 0.05 * other_square
    overlap.phrase, overlap.rest = 1 - rest / (total + 1e-9), math.sqrt(rest / math.sqrt(own_left * other_left))
    texts = vocabulary.totals[0].texts
    overlap.phrase_burst, overlap.phrase_rarity = word_burst(word, texts), -rough_log(word_rate(word, texts))
    overlap.phrase_named, overlap.phrase_clumping = capital_share(word), word_clumping(word, texts)
    return float(rest)


@step
def describe_overlap(
    evidence: Record, terms: Array, square: float, mass: float, other: Record, vocabulary: Vocabulary, norms: Record
) -> float:
    """`terms` are marked, and are the sum of `mass` texts with this squared length. Returns the texts' mean cosine.

    The evidence has its `meaning` already.
    """
    overlap, meaning, stream_texts = evidence.overlap, evidence.meaning, vocabulary.totals[0].texts
    shared, count = local_array(PROFILE_WORDS, _SHARED_WORD), 0
    for i in range(other.length):
        shared[count].word = i
        count += vocabulary.places[other.terms[i].index] != 0
    dot = named = covered = other_top = typical = exclusive = likelihood = shared_names = 0.0
    usual_weight, other_mass = math.exp(-0.5 * min(norms.log_length, 4.0)) if mass != 1 else 0.0, max(other.mass, 1.0)
    for i in range(count):
        each, term = shared[i], other.terms[shared[i].word]
        own, theirs = float(terms[vocabulary.places[term.index] - 1].weight), float(term.weight)
        word, other_top = vocabulary.words[term.index], own if each.word == 0 else other_top
        each.word, each.own, each.theirs, each.part = term.index, own, theirs, own * theirs
        own_part, capitals = own * own / square, capital_share(word)
        dot, named = dot + each.part, named + each.part * capitals
        covered, shared_names = covered + own_part, shared_names + own_part * capitals
        # A text has the word about as heavily as this one, or as a text has any word.
        share = min(theirs / (other_mass * (own if mass == 1 else usual_weight)), 1.0)
        typical += own_part * share
        exclusive += own_part * min(share * other.count / (word.texts + 1), 1.0)
        likelihood += own_part * rough_log(1 + share / word_rate(word, stream_texts))
    overlap.phrase = overlap.phrase_burst = overlap.phrase_rarity = overlap.phrase_named = 0
    overlap.phrase_clumping = overlap.rest = 0
    other_square, pairs = max(other.square, 1e-9), mass * other_mass
    rest = _describe_phrase(overlap, shared[:count], square, other_square, vocabulary) if count else 0.0
    cosine, mean_cosine = dot / math.sqrt(square * other_square), dot / pairs
    if meaning.spread:
        meaning.word_cosine = cosine
        cosine, mean_cosine = blended(cosine, meaning.cosine), blended(mean_cosine, meaning.mean_cosine)
    overlap.cosine, overlap.against_nearest = cosine, rough_log((cosine + 0.02) / (norms.nearest + 0.02))
    overlap.mean_cosine = rough_log((mean_cosine + 0.005) / (norms.farthest + 0.05))
    overlap.rest_mean = rough_log((rest / pairs + 0.005) / (norms.farthest + 0.05))
    overlap.named, overlap.shared = named / (dot + 1e-9), rough_log(count + 1.0)
    overlap.covered, overlap.shared_names, overlap.other_top = covered, shared_names, other_top / math.sqrt(square)
    overlap.typical, overlap.exclusive, overlap.likelihood = typical, math.sqrt(exclusive), likelihood
    return mean_cosine


@step
def describe_group(group: Record, profile: Record, position: int, clock: Record, norms: Record) -> None:
    group.texts = rough_log(min(profile.count, _BIG_GROUP) + 1.0)
    group.cohesion = rough_log((cohesion(profile) + 0.02) / (norms.farthest + 0.05))
    top = float(profile.terms[0].weight) if profile.length else 0.0
    rest = max(word_cohesion(profile) - (top / max(profile.mass, 1.0)) ** 2, 0.0)
    group.rest_cohesion = rough_log((rest + 0.01) / (norms.farthest + 0.05))
    group.top_part = top / math.sqrt(max(profile.square, 1e-9))
    last = profile.arrivals[0] if profile.arrived else profile.paced_at
    group.gap = rough_log(min(max(position - last, 0), _LONG_AGO) + 3.0)
    seconds = clock.elapsed - profile.arrival_times[0] if clock.has_times and profile.arrived else 0.0
    group.hours = rough_log(min(seconds / _HOUR, 2000.0) / 6 + 1)
    group.fast = rough_log(pace_at(profile, FAST, position) + 0.05)
    group.slow = rough_log(pace_at(profile, SLOW, position) + 0.05)
    group.age = rough_log(min(max(position - profile.first, 0), _LONG_AGO) + 10.0)


@step
def describe_stream(stream: Record, clock: Record, norms: Record) -> None:
    stream.log_length, stream.capitals, stream.nearest = norms.log_length, norms.capitals, norms.nearest
    stream.farthest, stream.has_times, stream.youth = (
        norms.farthest,
        clock.has_times,
        500 / (min(norms.samples, _MATURE_STREAM) + 500),
    )


@step
def named_part(terms: Array, words: Array) -> float:
    """The sum of the squared weights of the capitalised words."""
    total = 0.0
    for i in range(len(terms)):
        total += terms[i].weight * terms[i].weight * capital_share(words[terms[i].index])
    return total


@step
def affinity_by(by_words: Record, with_meaning: Record, evidence: Array) -> float:
    """`evidence` has one row, for the two networks."""
    inputs = evidence.view(np.float32)
    log_odds = evaluate(with_meaning, inputs) if evidence[0].meaning.spread else evaluate(by_words, inputs)
    return 1 / (1 + math.exp(-min(max(log_odds, -30.0), 30.0)))
