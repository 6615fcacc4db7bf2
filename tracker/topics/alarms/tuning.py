"""The numbers that alarms go by. Compiled code reads them from an array, so they can be varied without compiling."""

from typing import NamedTuple

from tracker.compiled.layout import f8, record


class AlarmTuning(NamedTuple):
    least_texts: float = 5.0  # in a burst; more on a busy feed, the fourth root of its texts in a day; 0 for no alarms
    chance: float = 4.0  # the least surprise, less the logarithm of the texts in a day
    fluke: float = 3.0  # the further surprise that a word needs to speak for a whole topic
    risen: float = 0.8  # the part of the least surprise that its own words need
    company: float = 3.0  # the surprise of its other words, below which it may be a mere tag
    same_author: float = 0.3  # what a further text by the same author counts,
    in_batch: float = 0.5  # and one that comes in a batch

    # The weights of a burst's strength; `strength.py` says of what.
    texts: float = 1.4
    most_texts: float = 5.0  # times the least size, beyond which no more count
    voices: float = 1.3
    surprise: float = 0.9
    density: float = 0.25
    pace: float = 1.0
    slowest: float = 1.4  # a feed that is slower than this, as at night, counts no more against a burst
    age: float = 0.15
    batches: float = 7.0
    repeats: float = 0.3  # the share of a story's texts that follow another at once, as corrections do
    risen_word: float = 0.6
    cohesion: float = 1.3
    names: float = 1.3
    sameness: float = 2.2
    own_names: float = 1.7
    template: float = 3.0
    novelty: float = 0.9
    hope: float = 4.0  # the most that a look at its texts is taken to add

    strength: float = 1.45  # that an alarm needs at 200 texts a day,
    quiet: float = 1.3  # and how that falls on a quieter feed,
    busy: float = 0.6  # rises on a busier one,
    busy_authors: float = 1.4  # and falls again where authors vouch for its texts
    echo: float = 2.5  # the further strength needed just after an alarm in the same topic,
    theme_echo: float = 0.2  # or in its theme,
    echo_days: float = 3.5  # over which that fades
    flood: float = 400.0  # the same while such a topic or theme fills the feed,
    storm: float = 6.0  # and while the whole feed races after an alarm,
    calm: float = 3.0  # at more than so many times its usual pace

    overlap: float = 0.35  # a burst with this share of texts that raised an alarm is the same incident
    home: float = 0.35  # the share of a burst's texts that a topic needs to stand for it
    whole: float = 0.7  # how near it must be to that, against any texts of the topic
    same: float = 0.5  # the cosine to a known topic at which a burst is that topic's
    near: float = 0.6  # the cosine that a text needs to join a burst's topic, against that of nearest neighbours,
    loyalty: float = 1.1  # and against that to its own topic
    high: float = 6.0  # times the least size, for high severity
    high_share: float = 0.1  # of the alarms, at most about
    routine: float = 2.0  # returns at the same hour or in a batch, from which a burst is routine; both count twice


ALARM_TUNING = record(**dict.fromkeys(AlarmTuning._fields, f8))
