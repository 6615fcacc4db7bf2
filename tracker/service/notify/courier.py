"""Posting to one webhook, at the pace that it asks for."""

import logging
import time
from threading import Event as Flag
from typing import get_args

from prometheus_client import CollectorRegistry, Counter

from tracker.config.notify import Destination
from tracker.service.notify.filter import Reason
from tracker.service.notify.webhook import Webhook

log = logging.getLogger(__name__)

_SLACK_PACE = 1.0  # Slack takes one message a second
_FIRST_RETRY, _LONGEST_RETRY = 1.0, 60.0
_LONGEST_PAUSE = 24 * 3600.0  # whatever Retry-After says


class Counters:
    """Of all webhooks together."""

    def __init__(self, registry: CollectorRegistry | None = None) -> None:
        self.failures = Counter("tracker_webhook_failures", "Posts that failed.", registry=registry)
        self.outcomes = Counter(
            "tracker_notifications", "Events, by what became of them.", ["outcome"], registry=registry
        )
        for outcome in ("sent", "undelivered", *get_args(Reason)):
            self.outcomes.labels(outcome)


class Courier:
    """`route` is empty for `notify.webhook`."""

    def __init__(self, route: str, destination: Destination, counters: Counters, stop: Flag) -> None:
        self.route, self.format, self.counters, self.stop = route, destination.format, counters, stop
        self._webhook = Webhook(destination)
        self._not_before = 0.0
        self._delay = _FIRST_RETRY

    def deliver(self, body: bytes, deadline: float) -> str | None:
        """Try until `deadline`, in epoch seconds. Gives the reason if the message didn't get through."""
        reason = "it asked for a pause"
        while (pause := max(self._not_before - time.monotonic(), 0)) + time.time() < deadline:
            if self.stop.wait(pause):
                break
            if not (failure := self._webhook.post(body)):
                self._pause(_SLACK_PACE if self.format == "slack" else 0)
                self._delay = _FIRST_RETRY
                return None
            self.counters.failures.inc()
            if not failure.passing:
                self._pause(_FIRST_RETRY)
                return f"the webhook refused it: {failure.reason}"
            reason = failure.reason
            pause = min(max(failure.retry_after or self._delay, _FIRST_RETRY), _LONGEST_PAUSE)
            section = f"notify.routes.{self.route}" if self.route else "notify"
            log.warning("The webhook failed (%s); the next post to %s.webhook waits %.0f s", reason, section, pause)
            if failure.needs_the_user:
                log.error("Is the webhook revoked? Check %s.webhook, its authorization and its format", section)
            self._pause(pause)
            self._delay = min(2 * self._delay, _LONGEST_RETRY)
        return f"the webhook did not take it within notify.max_age: {reason}"

    def _pause(self, seconds: float) -> None:
        self._not_before = time.monotonic() + seconds
