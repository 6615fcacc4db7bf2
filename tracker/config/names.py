"""Settings of name disambiguation."""

from tracker.config.values import Section


class NamesConfig(Section, frozen=True):
    pass
