"""Which webhooks get what. Every route that fits gets it, and `notify.webhook`, whose name is empty, gets the rest."""

from typing import get_args

from tracker.config.notify import Destination, NotifyConfig, Route
from tracker.records import Event, Severity

RANKS = {severity: rank for rank, severity in enumerate(get_args(Severity))}


def destinations(config: NotifyConfig) -> dict[str, Destination]:
    return {**({"": config} if config.webhook else {}), **config.routes}


def routes_of(event: Event, config: NotifyConfig) -> list[str]:
    """Less those that find its severity too low."""
    data = event.data

    def fits(route: Route) -> bool:
        is_watched = not route.watches or data.watch in route.watches
        if route.min_severity:
            return is_watched and data.severity is not None and RANKS[data.severity] >= RANKS[route.min_severity]
        return is_watched and is_severe

    is_severe = RANKS[data.severity or "high"] >= RANKS[config.min_severity]
    fitting = [name for name, route in config.routes.items() if _has_stream(route, data.stream) and fits(route)]
    return fitting or [""] * is_severe


def digest_routes(stream: str, config: NotifyConfig) -> list[str]:
    """A route for watches or for a severity gets alarms alone."""
    plain = {name: route for name, route in config.routes.items() if not route.watches and not route.min_severity}
    return [name for name, route in plain.items() if _has_stream(route, stream)] or [""] * bool(config.webhook)


def _has_stream(route: Route, stream: str) -> bool:
    return not route.streams or stream in route.streams
