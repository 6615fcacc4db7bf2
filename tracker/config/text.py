"""Settings of text analysis."""

from typing import Annotated

from tracker.config.values import Section, doc


class TextConfig(Section, frozen=True):
    language: Annotated[str | tuple[str, ...], doc("The texts' language code, or a list of codes.")] = "en"
