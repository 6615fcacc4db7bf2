"""The numbers that alarms go by. Compiled code reads them from an array, so they can be varied without compiling."""

from typing import NamedTuple

from tracker.compiled.layout import f8, record


class AlarmTuning(NamedTuple):
    least_texts: float = 5.0  # in a burst; more on a busy feed, the fourth root of its texts in a day
    chance: float = 4.5  # the least surprise, less the logarithm of the texts in a day
    risen: float = 1.0  # the part of that which its best word needs
    busy: float = 1.0
    volume: float = 0.35
    storm: float = 2.0
    filled: float = 20.0
    filled_from: float = 0.4
    step: float = 0.3
    cap: float = 1.0
    same: float = 0.7  # the cosine to a known topic at which a burst is that topic's
    fluke: float = 3.0  # the further surprise that a word needs to speak for a whole topic
    bulk: float = 0.7
    authors: float = 0.0
    hard: float = 0.2
    strength: float = 17.0  # that an alarm needs
    word_part: float = 0.4  # the power of its best word's surprise in that; the burst's own has the rest,
    tightness: float = 0.4  # and these are the powers of its cohesion,
    density: float = 0.25  # its share of the stream,
    haste: float = 0.2  # and its shortness in time
    loose: float = 0.8  # the strength of a word's texts against a topic's
    company: float = 3.0  # the surprise of its other words, below which it may be a mere tag
    same_author: float = 0.3  # what a further text by the same author counts,
    batch: float = 0.5  # and one that comes in a batch
    overlap: float = 0.4  # a burst with this share of texts that raised an alarm is the same incident
    echo: float = 3.0  # the further strength needed just after an alarm in the same topic or theme,
    echo_days: float = 3.0  # over which that fades
    flood: float = 40.0  # the same while such a theme fills the feed
    home: float = 0.35  # the share of a burst's texts that a topic needs to stand for it
    high: float = 3.0  # times the least size, for high severity
    high_share: float = 0.2  # of the alarms, at most about
    routine: float = 2.0  # alarms on a schedule or from a template, after which the next is routine


ALARM_TUNING = record(**dict.fromkeys(AlarmTuning._fields, f8))
