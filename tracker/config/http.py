"""Settings of the HTTP server."""

from tracker.config.values import Section


class HttpConfig(Section, frozen=True):
    pass
