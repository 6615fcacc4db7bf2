"""Example texts, which travel into events, pages and stored state."""

from tracker.config.text import TextConfig
from tracker.records import Example, Text


def example(text: Text, config: TextConfig) -> Example:
    if config.examples == "ids":
        return Example(text.id)
    return Example(text.id, " ".join(text.text[: config.example_length].split()))
