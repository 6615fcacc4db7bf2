"""Settings of the HTTP server."""

from typing import Annotated, Literal

from tracker.config.values import Duration, Secret, Section, doc

Worker = Literal["analyze-worker", "names-worker", "notify"]

DEFAULT_PORT = 8080
WORKER_PORTS: dict[Worker, int] = {"analyze-worker": 8081, "names-worker": 8082, "notify": 8083}
MIN_TOKEN_LENGTH = 12


class HttpConfig(Section, frozen=True):
    host: Annotated[str, doc("The address to serve on. Beyond loopback, the dashboard and API need the token.")] = (
        "127.0.0.1"
    )
    port: Annotated[
        int,
        doc("0 takes a free port. At 8080, analyze-worker takes 8081, names-worker 8082, notify 8083.", ge=0, le=65535),
    ] = DEFAULT_PORT
    token: Annotated[Secret, doc("Allows reading the dashboard and API: the token, or file:PATH.")] = Secret("")
    write_token: Annotated[Secret, doc("Allows changes, such as muting and erasing: another token, or file:PATH.")] = (
        Secret("")
    )
    allowed_hosts: Annotated[tuple[str, ...], doc("Further host names to answer to on loopback, as for a proxy.")] = ()
    stall_after: Annotated[Duration, doc("/livez fails when the loop has not turned for this long.")] = Duration("90s")

    def __post_init__(self) -> None:
        if not self.host:
            raise ValueError("host: give an address, such as 127.0.0.1, or 0.0.0.0 for all interfaces")
        for key, token in (("token", self.token), ("write_token", self.write_token)):
            if token and len(token.reveal()) < MIN_TOKEN_LENGTH:
                raise ValueError(
                    f"{key}: needs {MIN_TOKEN_LENGTH} characters or more; `openssl rand -hex 16` makes one"
                )
        if self.token and self.token == self.write_token:
            raise ValueError("write_token: must differ from http.token, or all who can read could erase")

    def port_of(self, worker: Worker) -> int:
        return WORKER_PORTS[worker] if self.port == DEFAULT_PORT else self.port
