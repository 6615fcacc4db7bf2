"""Choosing a text's words: its stop words tell its language, and that tells which of them to drop.

The home language is the first configured one. Its stop words go, unless the text names another language or another
configured one wins. A language wins when its stop words in the text outweigh the home language's. Those that may be
something else, a name (Los Angeles) or an English word (war, die), weigh little and go only after a plain win.
"""

from typing import NamedTuple

import numpy as np

from tracker.compiled import Array, Record, kernel, step
from tracker.compiled.layout import flag, i4, record
from tracker.compiled.prefetching import prefetch
from tracker.text.chunks import MAX_CHUNKS
from tracker.text.entries import FAIR_VOTE, NO_VOTE
from tracker.text.languages import INFLECTED, stop_words

UNKNOWN = -1

_WIN, _PLAIN_WIN = 3, 5
_CODE_DIGITS = 3  # as in a status
_FETCHED = 32  # chunks
_CHUNKS_PER_VOTE = 6  # a long text gathers a few votes by chance

LANGUAGE = record(
    standing=i4,  # the higher wins a tie, and 0 never wins
    configured=flag,
    stems=flag,  # a win gives the text its stemmer
)


class Verdict(NamedTuple):
    """Which stop words go."""

    home: bool
    score: int  # those of every language with this score; 0 for none
    doubtful: bool
    capitalised: bool


def language_table(configured: tuple[str, ...]) -> Array:
    words = stop_words()
    ranked = [*configured, *(code for code in words.guessable if code not in INFLECTED), *INFLECTED]
    table = np.zeros(len(words.codes), LANGUAGE)
    for index, code in enumerate(words.codes):
        standing = len(ranked) - ranked.index(code) if code in ranked else 0
        table[index] = standing, code in configured, code in configured or code in INFLECTED
    return table


@kernel
def choose_words(
    sightings: Array,
    ends: Array,
    chunks: Array,
    traits: Array,
    lists: Array,
    dropped: Array,
    table: Array,
    scores: Array,
    home: int,
    text: int,
    languages: Array,
    tokens: Array,
    starts: Array,
) -> int:
    """Writes the tokens of the texts from `text` on while there is room, and returns the first text not done.

    `languages` holds each text's declared language or UNKNOWN, and gets the one to stem it by.
    """
    while text < len(ends) and starts[text] + MAX_CHUNKS <= len(tokens):
        own, room = sightings[ends[text - 1] if text else 0 : ends[text]], tokens[starts[text] :]
        _fetch_next_texts(sightings[: ends[len(ends) - 1]], ends[text], len(own), chunks, traits)
        guess = languages[text] == UNKNOWN
        if guess:
            languages[text] = home
        else:
            scores[:] = 0
            scores[languages[text]] = 1
        is_home, is_named = languages[text] == home, not guess
        verdict = Verdict(home=is_home, score=int(not is_home), doubtful=is_named, capitalised=is_named)
        count, foreign = _write(own, chunks, traits, dropped, scores, verdict, room)
        if guess and foreign:
            winner, verdict = _vote(own, chunks, traits, lists, table, scores, home)
            if verdict.score:
                count, _ = _write(own, chunks, traits, dropped, scores, verdict, room)
                languages[text] = winner if table[winner].stems and verdict.doubtful else home
        starts[text + 1] = starts[text] + count
        text += 1
    return text


@step
def _fetch_next_texts(sightings: Array, start: int, count: int, chunks: Array, traits: Array) -> None:
    """Ask for the traits of as many chunks as this text has, and for the chunks after those."""
    for index in range(start, min(start + min(count, _FETCHED), len(sightings) - _FETCHED)):
        prefetch(traits, chunks[sightings[index].chunk].first)
        prefetch(chunks, sightings[index + _FETCHED].chunk)


@step
def _write(
    sightings: Array, chunks: Array, traits: Array, lists: Array, scores: Array, verdict: Verdict, out: Array
) -> tuple[int, bool]:
    """Returns the count of tokens, and whether the stop words left could win the text for another language."""
    count = other_votes = 0
    after_word = after_cue = after_number = False
    for index in range(len(sightings)):
        sighting = sightings[index]
        chunk = chunks[sighting.chunk]
        opens, after_word = sighting.opens, after_word & sighting.adjacent
        for entry in range(chunk.first, chunk.first + min(chunk.count, MAX_CHUNKS - count)):
            trait = traits[entry]
            kept = trait.word & ~(trait.at_home & verdict.home)
            if verdict.score and kept and trait.stop:
                may_go = (verdict.doubtful or _vote_of(trait, opens) >= FAIR_VOTE) and (
                    verdict.capitalised or opens or not trait.capitalised
                )
                kept = not (may_go and _is_listed(lists[trait.group], scores, verdict.score))
            other_votes += _vote_of(trait, opens) * (kept & ~trait.common)
            if trait.digits:
                kept &= after_cue or trait.digits == _CODE_DIGITS
            elif after_number and after_word and trait.unit:
                count, after_word = count - 1, False  # it was an amount
            after_cue, after_number = (
                trait.before_code | (after_cue & ~trait.word),
                kept & (trait.digits > 0) & ~after_cue,
            )
            # Written in any case, since a branch here would be guessed wrongly every other word.
            token = out[count]
            token.entry, token.opens, token.joined = entry, opens & ~trait.hashtag, after_word & ~trait.hashtag
            count += kept
            opens, after_word = False, kept & ~trait.hashtag
    return count, other_votes >= _WIN and other_votes * _CHUNKS_PER_VOTE >= len(sightings)


@step
def _vote_of(trait: Record, opens: bool) -> int:
    return int(trait.vote + (opens & trait.capitalised & trait.stop & (trait.vote != NO_VOTE)))


@step
def _is_listed(listing: Array, scores: Array, score: int) -> bool:
    found = False
    for language in range(len(scores)):
        found |= listing[language] & (scores[language] == score)
    return found


@step
def _vote(
    sightings: Array, chunks: Array, traits: Array, lists: Array, table: Array, scores: Array, home: int
) -> tuple[int, Verdict]:
    scores[:] = 0
    capitals = 0  # less the stop words in lower case: above 0 in a title or a shout
    for index in range(len(sightings)):
        chunk = chunks[sightings[index].chunk]
        for entry in range(chunk.first, chunk.first + chunk.count):
            trait = traits[entry]
            if trait.group:
                capitals += trait.stop * (1 if trait.capitalised else -1)
                listing, vote = lists[trait.group], np.int32(_vote_of(trait, sightings[index].opens))
                for language in range(len(scores)):
                    scores[language] += vote * listing[language]
    winner = home
    for language in range(len(scores)):
        if not table[language].standing:
            scores[language] = 0
        tie = scores[language] == scores[winner] and table[language].standing > table[winner].standing
        if tie or scores[language] > scores[winner]:
            winner = language
    lead, configured = scores[winner] - scores[home], table[winner].configured
    score = np.int64(scores[winner]) * (lead >= _WIN and lead * _CHUNKS_PER_VOTE >= len(sightings))
    return winner, Verdict(not configured, score, configured or lead >= _PLAIN_WIN, configured or capitals > 0)
