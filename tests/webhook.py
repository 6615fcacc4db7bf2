"""A webhook on loopback, and events to post to it."""

import json
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from typing import NamedTuple

from tracker.records import Event, EventData, Example

SECRET_PATH = "/services/T0/B0/hush-hush"


class Post(NamedTuple):
    time: float
    headers: dict
    body: dict
    status: int


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, headers, text = self.server.answers.pop(0) if self.server.answers else self.server.usual
        self.server.posts.append(Post(time.monotonic(), dict(self.headers), body, status))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def local_webhook(*answers):
    """It gives the answers (status, headers, text) in turn and then its `usual` one, and keeps its `posts`."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answers, server.usual, server.posts = list(answers), (200, {}, "ok"), []
        server.url = f"http://127.0.0.1:{server.server_port}{SECRET_PATH}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def event(topic=1, kind="emerged", time=None, **changes):
    fields = {"stream": "eu", "position": 700, "label": "checkout, E5031", "keywords": ["checkout", "E5031"]}
    fields |= {"examples": [Example("T-1", "Checkout fails with E5031")], "support": 6, "severity": "medium"}
    data = EventData(topic=topic, **fields | changes)
    return Event(
        specversion="1.0", id=f"{topic}-{kind}", source="test", type=f"tracker.topic.{kind}", time=time, data=data
    )
