"""Settings of webhook notifications."""

from tracker.config.values import Section


class NotifyConfig(Section, frozen=True):
    pass
