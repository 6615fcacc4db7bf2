"""An HTTP server on a thread of its own, with the probes and the metrics."""

import asyncio
import logging
import socket
from collections.abc import Sequence
from ipaddress import ip_address
from threading import Event, Thread
from typing import Self

import uvicorn
from prometheus_client.exposition import choose_encoder
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from uvicorn.protocols.http.h11_impl import H11Protocol

from tracker.config.http import HttpConfig, Worker
from tracker.errors import UserError
from tracker.web.guard import Guard, problem
from tracker.web.metrics import WorkerMetrics

log = logging.getLogger(__name__)

REQUEST_SECONDS = 10


class Server:
    """Serves from when it is made until `close`, or the end of a `with` block."""

    def __init__(
        self,
        config: HttpConfig,
        port: int,
        metrics: WorkerMetrics,
        routes: Sequence[Route] = (),
        takes_commands: bool = False,
    ) -> None:
        listener = _listen(config.host, port)
        host, self.port = listener.getsockname()[:2]
        address = ip_address(host)
        self.on_loopback = address.is_loopback
        shown = "localhost" if address.is_unspecified else f"[{host}]" if address.version == 6 else host
        self.url = f"http://{shown}:{self.port}"

        app = Starlette(routes=[*_probes(config, metrics), *routes], exception_handlers={HTTPException: _explain})
        app.state.closing = self._closing = Event()
        guarded = Guard(app, config, self.on_loopback, takes_commands)
        options = uvicorn.Config(
            guarded,
            http=_TimedRequests,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
        )
        self._uvicorn = _Uvicorn(options)
        self._thread = Thread(target=self._uvicorn.run, args=([listener],), name="http", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._uvicorn.should_exit = True
        self._thread.join(5)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def serve_probes(config: HttpConfig, worker: Worker, metrics: WorkerMetrics) -> Server:
    server = Server(config, config.port_of(worker), metrics)
    log.info("Probes and metrics on %s", server.url)
    return server


class _Uvicorn(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Uvicorn would wait for a client that has stopped reading.
        def drop_clients() -> None:
            for connection in list(self.server_state.connections):
                connection.transport.abort()

        asyncio.get_running_loop().call_later(0.5, drop_clients)
        await super().shutdown(sockets)


class _TimedRequests(H11Protocol):
    """Closes a connection whose request has not come whole in time. Uvicorn has no setting for that."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_request()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._await_request()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._timer:
            self._timer.cancel()

    def _await_request(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(REQUEST_SECONDS, self._close_if_unfinished)

    def _close_if_unfinished(self) -> None:
        if not self.cycle or self.cycle.response_complete or self.cycle.more_body:
            self.transport.close()


def _listen(host: str, port: int) -> socket.socket:
    try:
        # A name such as localhost means IPv4 to most clients.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise UserError(
            f"Can't serve HTTP on {host}:{port}: {reason}. Check http.host, or use --set http.port=0 for a free port."
        ) from None
    # Connections inherit this. Without it, each small answer waits 40 ms for the client's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # The system would take in megabytes for each client that doesn't read.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 17)
    return listener


def _explain(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return problem(error.status_code, error.detail, dict(error.headers or {}))


def _probes(config: HttpConfig, metrics: WorkerMetrics) -> list[Route]:
    health = metrics.health

    # The probes take no lock and no worker thread, so they answer whatever else is stuck.
    async def livez(request: Request) -> Response:
        live = health.is_live(config.stall_after.seconds)
        return PlainTextResponse("ok\n" if live else "stalled\n", 200 if live else 503)

    async def readyz(request: Request) -> Response:
        ready = health.state == "active" if "active" in request.query_params else health.is_ready
        return PlainTextResponse(f"{health.state}\n", 200 if ready else 503)

    def scrape(request: Request) -> Response:
        encode, media_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(metrics.registry), headers={"content-type": media_type})

    return [Route("/livez", livez), Route("/readyz", readyz), Route("/metrics", scrape)]
