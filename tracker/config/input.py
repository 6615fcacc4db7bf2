"""Settings of reading records."""

from tracker.config.values import Section


class InputConfig(Section, frozen=True):
    pass
