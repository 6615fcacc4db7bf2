"""Speed of the report, the dashboard and the API, and what clients cost the consumer loop."""

import gc
import json
import multiprocessing
import shutil
import socket
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.common import arguments, hardware, print_table, stream_path
from tracker.api import Tracker, warm_up
from tracker.config.http import HttpConfig
from tracker.files.reader import Reader
from tracker.records import Text
from tracker.web.health import Health
from tracker.web.metrics import Metrics
from tracker.web.page import write_report
from tracker.web.site import serve

FEEDS = ["firefox-support", "reuters-2014", "reuters-wire"]
BATCH = 500
LOOP_TEXTS = 150_000
PATHS = ["status", "topics", "topics/1", "history", "events", "overview", "weigh"]


def read(data: Path, name: str) -> list[Text]:
    with Reader(stream_path(data, name), Tracker().config.input) as reader:
        return [text for batch in reader.batches() for text in batch.texts]


def report_row(name: str, tracker: Tracker) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        started = time.process_time()
        write_report(tracker, path)
        seconds = time.process_time() - started
        stream = tracker.streams["default"]
        topics = len({entry.topic for entry in stream.history.entries})
        return [name, stream.position, topics, seconds, f"{path.stat().st_size / 1e6:.1f}", *browser_times(path)]


def browser_times(path: Path) -> list[float | None]:
    """Seconds until the chart is there, and for a step of zoom."""
    if not (chromium := shutil.which("chromium")):
        return [None, None]
    from playwright.sync_api import sync_playwright

    zoom = """(name) => {
        const started = performance.now();
        document.querySelector(`[aria-label="${name}"]`).click();
        document.body.offsetHeight;
        return (performance.now() - started) / 1000;
    }"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1440, "height": 900})
        started = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector(".band")
        opened = time.perf_counter() - started
        return [opened, statistics.median(page.evaluate(zoom, name) for name in ["Zoom in", "Zoom out"] * 4)]


def request(connection: HTTPConnection, path: str) -> int:
    body = json.dumps({"text": "Oil falls as Libya reopens its ports"}) if path.endswith("weigh") else None
    connection.request(
        "POST" if body else "GET", path, body, {"Content-Type": "application/json", "Accept-Encoding": "gzip"}
    )
    response = connection.getresponse()
    size = len(response.read())
    if response.status != 200:
        raise RuntimeError(f"{path} answered {response.status}")
    return size


def api_rows(tracker: Tracker) -> Iterator[list[object]]:
    with serve(HttpConfig(port=0), Metrics(Health("active")), lambda: [tracker]) as server:
        connection = HTTPConnection("127.0.0.1", server.port)
        for path in [*(f"/api/{path}" for path in PATHS), "/metrics"]:
            times = []
            for _ in range(100):
                started = time.perf_counter()
                size = request(connection, path)
                times.append(1000 * (time.perf_counter() - started))
            yield [path, size // 1000, f"{times[0]:.1f}", f"{statistics.median(times):.1f}"]


def no_clients(port: int, ready: Callable[[], None]) -> None:
    ready()


def stuck_clients(port: int, ready: Callable[[], None]) -> None:
    with ExitStack() as stack:
        for path in [b"events/live?after=0"] * 90 + [b"overview"] * 10:
            client = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            client.sendall(b"GET /api/%s HTTP/1.1\r\nHost: localhost\r\n\r\n" % path)
        ready()
        time.sleep(3600)


def polling(paths: list[str], clients: int, pause: float, port: int, ready: Callable[[], None]) -> None:
    def poll() -> None:
        connection = HTTPConnection("127.0.0.1", port)
        while True:
            for path in paths:
                request(connection, f"/api/{path}")
            time.sleep(pause)

    with ThreadPoolExecutor(clients) as pool:
        polls = [pool.submit(poll) for _ in range(clients)]
        ready()
        polls[0].result()


LOADS: dict[str, tuple[Callable[..., None], tuple[object, ...]]] = {
    "none": (no_clients, ()),
    "100 clients that never read": (stuck_clients, ()),
    "20 open dashboards": (polling, (["status", "overview"], 20, 1)),
    "16 clients asking without a pause": (polling, (PATHS, 16, 0)),
}


@contextmanager
def clients_of(load: str, port: int) -> Iterator[None]:
    """In a process of their own, so that they don't take the interpreter from the loop."""
    context = multiprocessing.get_context("spawn")
    ready = context.Event()
    target, options = LOADS[load]
    process = context.Process(target=target, args=(*options, port, ready.set))
    process.start()
    try:
        ready.wait(60)
        yield
        if process.exitcode:
            raise RuntimeError(f"the clients failed: {load}")
    finally:
        process.kill()
        process.join()


def loop_rows(texts: list[Text]) -> Iterator[list[object]]:
    """The loop reads the end of the feed as fast as it can, from the same state under each load."""
    with tempfile.TemporaryDirectory() as folder:
        tracker = Tracker()
        tracker.feed(texts[:-LOOP_TEXTS])
        tracker.save(saved := Path(folder, "state"))
        alone = None
        for load in LOADS:
            tracker, metrics = Tracker.load(saved), Metrics(Health("active"))
            with serve(HttpConfig(port=0), metrics, [tracker].copy) as server, clients_of(load, server.port):
                batches, own, total = [], time.thread_time(), time.process_time()
                for start in range(len(texts) - LOOP_TEXTS, len(texts), BATCH):
                    started = time.perf_counter()
                    metrics.published(tracker.feed(texts[start : start + BATCH]))
                    batches.append(time.perf_counter() - started)
                serving = time.process_time() - total - (time.thread_time() - own)
            rate = LOOP_TEXTS / sum(batches)
            alone = alone or rate
            yield [
                load,
                round(rate),
                f"{rate / alone:.0%}",
                round(1000 * max(batches)),
                f"{serving / sum(batches):.0%}",
            ]


def main() -> None:
    data = arguments(__doc__, settings=False).parse_args().data
    print(hardware())
    warm_up()
    rows = []
    for name in FEEDS:
        texts, tracker = read(data, name), Tracker()
        tracker.feed(texts)
        # A daemon holds no whole feed for the collector to walk through.
        gc.freeze()
        rows.append(report_row(name, tracker))
    print_table("The report", ["feed", "texts", "topics", "CPU s to write", "MB", "s to open", "s to zoom"], rows)
    print_table(f"The API on {FEEDS[-1]}", ["path", "kB", "first ms", "median ms"], api_rows(tracker))
    header = ["clients", "texts a second", "of alone", "slowest batch ms", "server's share of a core"]
    print_table(f"The loop beside clients, in batches of {BATCH}", header, loop_rows(texts))


if __name__ == "__main__":
    main()
