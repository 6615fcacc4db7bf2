"""Settings of a watch."""

from typing import Annotated

from tracker.config.values import Section, doc


class WatchConfig(Section, frozen=True):
    search: Annotated[str, doc('Words that a text must have; also "a phrase", prefix*, -word and a OR b.')] = ""
    examples: Annotated[tuple[str, ...], doc("In place of a search: a few texts like those that are wanted.")] = ()
    every_hit: Annotated[bool, doc("Raise an alarm for each text, not only when they surge.")] = False
    stream: Annotated[str | None, doc("The one stream to watch; all by default.")] = None
