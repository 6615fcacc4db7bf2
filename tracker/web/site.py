"""The daemon's server: probes, metrics, API and dashboard."""

import logging
from collections.abc import Callable, Iterable

from tracker.api import Tracker
from tracker.config.http import HttpConfig
from tracker.web.guard import NO_TOKEN
from tracker.web.metrics import Metrics
from tracker.web.server import Server

log = logging.getLogger(__name__)


def serve(config: HttpConfig, metrics: Metrics, trackers: Callable[[], Iterable[Tracker]]) -> Server:
    """`trackers` is called from other threads, and gives those that this process has at that moment."""
    server = Server(config, config.port, metrics)
    if server.on_loopback or config.token:
        log.info("Dashboard on %s", server.url)
    else:
        log.warning(NO_TOKEN)
    return server
