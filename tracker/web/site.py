"""The daemon's server: probes, metrics, API and dashboard."""

import logging

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from tracker.config.http import HttpConfig
from tracker.web.archive_paths import OpenArchive
from tracker.web.changes import Submit
from tracker.web.endpoints import Api, Endpoint
from tracker.web.gauges import ModelGauges
from tracker.web.guard import NO_TOKEN
from tracker.web.metrics import Metrics
from tracker.web.openapi import describe
from tracker.web.page import dashboard
from tracker.web.server import Server
from tracker.web.streams import Streams, Trackers

log = logging.getLogger(__name__)


def serve(
    config: HttpConfig,
    metrics: Metrics,
    trackers: Trackers,
    archive: OpenArchive | None = None,
    submit: Submit | None = None,
) -> Server:
    """`trackers` is called from other threads, and gives those that this process has at that moment."""
    metrics.registry.register(ModelGauges(trackers))
    api = Api(Streams(trackers, metrics.health, archive is not None), config.stall_after.seconds, archive, submit)

    async def page(request: Request) -> Response:
        return HTMLResponse(dashboard())

    async def description(request: Request) -> Response:
        return JSONResponse(describe(api.endpoints))

    routes = [Route("/", page), Route("/api/openapi.json", description), *map(Endpoint.route, api.endpoints)]
    server = Server(config, config.port, metrics, routes, takes_commands=submit is not None)
    if server.on_loopback or config.token:
        log.info("Dashboard on %s", server.url)
    else:
        log.warning(NO_TOKEN)
    return server
