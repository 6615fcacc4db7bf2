"""A readable feed of support tickets, for the demo and for tests. tickets.yaml holds its subjects and their wording."""

import math
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files
from itertools import count
from random import Random

import msgspec

from tracker.evaluation.simulation import START
from tracker.evaluation.truth import Labelled
from tracker.records import Text

CYCLE_DAYS = 28
_CHOICE = re.compile(r"\{([^{}]*)\}")
_LIST = re.compile(r"<(\w+)>")


class Burst(msgspec.Struct):
    """A time of extra tickets. It peaks within hours and then fades."""

    day: float
    days: float
    peak: float

    def rate(self, day: float) -> float:
        age = day - self.day
        return self.peak * min(age * 12, 1 - age / self.days) if 0 < age < self.days else 0.0


class Subject(msgspec.Struct):
    openings: list[str]
    details: list[str]
    standing: float = 0.0
    bursts: list[Burst] = []

    def rate(self, day: float) -> float:
        """Tickets about this subject, as a share of an ordinary day's."""
        return self.standing + sum(burst.rate(day % CYCLE_DAYS) for burst in self.bursts)


class Script(msgspec.Struct):
    lists: dict[str, str]
    greetings: list[str]
    closings: list[str]
    noise: Subject
    subjects: dict[str, Subject]


@cache
def script() -> Script:
    return msgspec.yaml.decode(files(__package__).joinpath("tickets.yaml").read_bytes(), type=Script)


def tickets(
    seed: int = 0, *, days: int | None = CYCLE_DAYS, texts_per_day: int = 240, start: datetime = START
) -> Iterator[Labelled]:
    """Tickets in order of time, from midnight at `start`. With `days=None` the incidents come round without end."""
    random = Random(seed)
    subjects: dict[str | None, Subject] = {None: script().noise}
    subjects.update(script().subjects.items())
    numbers = count(1001)
    day = 0.0
    while days is None or day < days:
        time = start + timedelta(seconds=int(day * 86400))
        rates = [subject.rate(day) for subject in subjects.values()]
        [label] = random.choices(list(subjects), rates)
        yield Labelled(Text(_ticket(random, subjects[label]), f"T-{next(numbers)}", time), label)
        day += random.expovariate(texts_per_day * sum(rates) * _rhythm(time))


def _rhythm(time: datetime) -> float:
    """Busy afternoons, quiet nights and weekends. The mean over a week is 1."""
    daily = 1 - 0.75 * math.cos((time.hour + time.minute / 60 - 2) * math.tau / 24)
    return daily * (0.75 if time.weekday() >= 5 else 1.1)


def _ticket(random: Random, subject: Subject) -> str:
    parts = [random.choice(subject.openings), *random.sample(subject.details, random.choice((0, 1, 1, 2)))]
    if random.random() < 0.25:
        parts.insert(0, random.choice(script().greetings))
    if random.random() < 0.25:
        parts.append(random.choice(script().closings))
    sentences = [_expand(random, part) for part in parts]
    text = " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences)
    if random.random() < 0.08:
        text = _mistype(random, text)
    return text.lower() if random.random() < 0.05 else text


def _expand(random: Random, pattern: str) -> str:
    """Fill each `<list>` with a word of that list, and each `{one|other}` with one of its choices."""
    pattern = _LIST.sub(lambda match: random.choice(script().lists[match[1]].split()), pattern)
    while _CHOICE.search(pattern):
        pattern = _CHOICE.sub(lambda match: random.choice(match[1].split("|")), pattern)
    return " ".join(pattern.split())


def _mistype(random: Random, text: str) -> str:
    at = random.randrange(1, len(text) - 1)
    pair = text[at : at + 2]
    return text[:at] + pair[::-1] + text[at + 2 :] if pair.isalpha() else text
