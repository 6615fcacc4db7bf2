"""Settings of webhook notifications."""

import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import field

from tracker.config.values import Duration, Secret, Section, doc
from tracker.records import EventKind, Severity

_ALARMS: tuple[EventKind, ...] = ("emerged", "surged", "revived")


class Destination(Section, frozen=True):
    webhook: Annotated[Secret, doc("The URL that alarms are posted to, or file:PATH.")] = Secret("")
    authorization: Annotated[Secret, doc("An Authorization header for it, or file:PATH.")] = Secret("")
    format: Annotated[Literal["slack", "cloudevents"], doc("What to post: slack or cloudevents.")] = "slack"

    def __post_init__(self) -> None:
        # These messages never quote the value, and no bad value gets as far as a library that would.
        if self.webhook and not _is_url(self.webhook.reveal()):
            raise ValueError(
                "webhook: must be an http:// or https:// URL in ASCII, with no spaces. "
                "A user name and password go in notify.authorization"
            )
        if not re.fullmatch("[ -~]*", self.authorization.reveal()):
            raise ValueError("authorization: must be one line of ASCII, such as `Bearer TOKEN`")


class Route(Destination, frozen=True):
    """It takes the events that meet all its conditions."""

    streams: Annotated[tuple[str, ...], doc("Only the events of these streams.")] = ()
    watches: Annotated[tuple[str, ...], doc("Only the alarms of these watches.")] = ()
    min_severity: Annotated[Severity | None, doc("Only alarms of this severity or more.")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.webhook:
            raise ValueError("webhook: a route needs one")


class NotifyConfig(Destination, frozen=True):
    types: Annotated[
        tuple[EventKind, ...], doc("Topic events to post, such as merged or retired. Watches' alarms always pass.")
    ] = _ALARMS
    min_severity: Annotated[Severity, doc("low, medium or high. Types without a severity always pass.")] = "medium"
    cooldown: Annotated[Duration, doc("A topic is quiet this long, unless its severity rises.")] = Duration("6h")
    max_age: Annotated[Duration, doc("Older events are left out; 0s sends those of any age.")] = Duration("1h")
    dashboard_url: Annotated[str, doc("Where readers reach the dashboard, for links; empty for no link.")] = (
        "http://localhost:8080"
    )
    routes: Annotated[
        dict[str, Route], doc("By name: a webhook of their own for some streams, watches or a min_severity.")
    ] = field(default_factory=dict)
    digest: Annotated[
        Literal["never", "daily", "weekly"], doc("Post a digest: never, daily, or weekly on Mondays.")
    ] = "never"
    digest_hour: Annotated[int, doc("Its hour, in UTC.", ge=0, le=23)] = 8
    daemon_url: Annotated[str, doc("Where notify asks for it, with http.token; empty for the dashboard_url.")] = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        for key, url in (("dashboard_url", self.dashboard_url), ("daemon_url", self.daemon_url)):
            if url and not _is_url(url):
                raise ValueError(f"{key}: must be an http:// or https:// URL in ASCII, with no spaces or password")
        if self.digest != "never" and not (self.daemon_url or self.dashboard_url):
            raise ValueError("daemon_url: the digest needs it, or notify.dashboard_url")


def _is_url(written: str) -> bool:
    try:
        parts = urlsplit(written)
        well_formed = parts.scheme in ("http", "https") and parts.port != 0 and (parts.hostname or "").encode("idna")
    except ValueError:
        return False
    return bool(well_formed and "@" not in parts.netloc and re.fullmatch("[!-~]+", written))
