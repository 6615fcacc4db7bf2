"""Speed of the report and the API, and how the consumer loop and its clients fare beside each other."""

import json
import multiprocessing
import shutil
import socket
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import timedelta
from http.client import HTTPConnection
from itertools import chain, count, cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from benchmarks.common import print_table
from benchmarks.peers import batches
from benchmarks.timing import Bench
from tracker.api import Tracker, warm_up
from tracker.config.http import HttpConfig
from tracker.records import Text
from tracker.service.lifetime import settle_memory
from tracker.web.health import Health
from tracker.web.metrics import Metrics
from tracker.web.page import write_report
from tracker.web.site import serve

LOAD_SECONDS = 5
HALF_YEAR = timedelta(weeks=26)
PATHS = ("status", "topics", "topics/1", "history", "events", "overview", "weigh")


class Feed(NamedTuple):
    """Of reuters-wire, which has half a year."""

    title: str
    laps: int = 1
    streams: int = 1


class Load(NamedTuple):
    title: str
    clients: int = 0
    paths: tuple[str, ...] = ("status", "overview")
    pause: float = 1  # seconds between a client's rounds
    stuck: int = 0  # further clients, which never read their answer


FEEDS = [Feed("a year", laps=2), Feed("100 streams", streams=100)]
DASHBOARDS = Load("20 dashboards", clients=20)
LOADS = [
    Load("none"),
    Load("1 dashboard, 100 that never read", clients=1, stuck=100),
    DASHBOARDS,
    Load("16 asking without a pause", clients=16, paths=PATHS, pause=0),
]


def laps(texts: list[Text], streams: int, first: int = 0) -> Iterator[Text]:
    """The texts round and round, half a year later each time, dealt out to the streams."""
    names = [f"stream-{number}" for number in range(streams)]
    for lap in count(first):
        later = lap * HALF_YEAR
        for text, name in zip(texts, cycle(names)):
            yield replace(text, id=f"{lap}-{text.id}", timestamp=text.timestamp and text.timestamp + later, stream=name)


def report_cells(tracker: Tracker, path: Path) -> list[object]:
    started = time.process_time()
    write_report(tracker, path)
    seconds = time.process_time() - started
    texts = sum(stream.position for stream in tracker.streams.values())
    return [texts, f"{seconds:.2f}", f"{path.stat().st_size / 1e6:.1f}", *browser_cells(path)]


def browser_cells(path: Path) -> list[str | None]:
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
        zoomed = statistics.median(page.evaluate(zoom, name) for name in ["Zoom in", "Zoom out"] * 4)
        return [f"{opened:.2f}", f"{zoomed:.2f}"]


def timed_request(connection: HTTPConnection, path: str, stream: str) -> float:
    """Milliseconds until the whole answer is there."""
    address = {"metrics": "/metrics", "status": "/api/status"}.get(path, f"/api/{path}?stream={stream}")
    body = json.dumps({"text": "Oil falls as Libya reopens its ports"}) if path == "weigh" else None
    headers = {"Content-Type": "application/json", "Accept-Encoding": "gzip"}
    started = time.perf_counter()
    connection.request("POST" if body else "GET", address, body, headers)
    response = connection.getresponse()
    response.read()
    if response.status != 200:
        raise RuntimeError(f"{address} answered {response.status}")
    return 1000 * (time.perf_counter() - started)


def idle_cells(tracker: Tracker) -> list[str]:
    """The first overview, which takes a snapshot of the stream, and then each path's median."""
    with (
        serve(HttpConfig(port=0), Metrics(Health("active")), lambda: [tracker]) as server,
        closing(HTTPConnection("127.0.0.1", server.port)) as connection,
    ):
        timed_request(connection, "status", "")
        times = [timed_request(connection, "overview", "stream-0")]
        for path in (*PATHS, "metrics"):
            times.append(statistics.median(timed_request(connection, path, "stream-0") for _ in range(30)))
    return [f"{each:.1f}" for each in times]


def run_clients(load: Load, port: int, streams: list[str], seconds: float) -> list[float]:
    """Each answer's milliseconds. The clients are spread over the streams."""
    end = time.monotonic() + seconds

    def ask(stream: str) -> list[float]:
        times = []
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            while time.monotonic() < end:
                times += [timed_request(connection, path, stream) for path in load.paths if time.monotonic() < end]
                time.sleep(load.pause)
        return times

    with ExitStack() as stack, ThreadPoolExecutor(max(load.clients, 1)) as pool:
        for path in islice(cycle(["events/live?after=0&"] * 9 + ["overview?"]), load.stuck):
            stuck = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            stuck.sendall(f"GET /api/{path}stream={streams[0]} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        answers = pool.map(ask, islice(cycle(streams), load.clients))
        time.sleep(seconds)
        return list(chain.from_iterable(answers))


def busy_rows(bench: Bench, feed: Feed, texts: list[Text], state: Path, elsewhere: Executor) -> Iterator[list[object]]:
    """The loop reads on as fast as it can, from the same state under each load. The first overview has been asked."""
    alone = None
    for load in LOADS:
        tracker, metrics = Tracker.load(state), Metrics(Health("active"))
        backlog, batch_size, fed = laps(texts, feed.streams, feed.laps), tracker.config.kafka.batch_size, 0
        with serve(HttpConfig(port=0), metrics, [tracker].copy) as server:
            with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
                timed_request(connection, "overview", "stream-0")
            seconds = 1 if bench.quick else LOAD_SECONDS
            clients = elsewhere.submit(run_clients, load, server.port, list(tracker.streams), seconds)
            started = time.perf_counter()
            while not clients.done():
                metrics.published(tracker.feed_decoded(list(islice(backlog, batch_size))))
                metrics.settled(tracker)
                fed += batch_size
            seconds = time.perf_counter() - started
        times, rate = clients.result(), fed / seconds
        alone = alone or rate
        answers = [len(times) / seconds, *np.percentile(times, [50, 99])] if times else [None] * 3
        yield [feed.title, load.title, round(rate), f"{rate / alone:.0%}", *(each and round(each) for each in answers)]
        if load is DASHBOARDS:
            work = f"An answer to {load.title} beside a loop that never idles, p99: {feed.title}"
            bench.goal(work, f"{answers[2] / 1000:.2f} s", "0.3 s", answers[2] <= 300)


def web(bench: Bench) -> None:
    """The report, and the API beside an idle loop and beside one that never idles."""
    warm_up()
    texts = bench.texts("reuters-wire")
    settle_memory()
    states, idle, busy = {}, [], []
    # The clients have a process of their own, so that they don't take the interpreter from the loop.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as elsewhere:
        elsewhere.submit(run_clients, LOADS[0], 0, [], 0).result()  # starts it
        for feed in FEEDS:
            if bench.quick:  # or no stream would have topics
                feed = feed._replace(streams=min(feed.streams, 4))
            tracker, dealt = Tracker(), islice(laps(texts, feed.streams), feed.laps * len(texts))
            for batch in batches(dealt, 50_000):
                tracker.feed_decoded(batch)
            idle.append([feed.title, *idle_cells(tracker)])
            tracker.save(state := bench.folder / feed.title)
            states[feed.title] = state
            busy += busy_rows(bench, feed, texts, state, elsewhere)
    print_table("Answers beside an idle loop, in ms", ["feed", "first overview", *PATHS, "metrics"], idle)
    header = ["feed", "clients", "texts/s", "of alone", "answers/s", "median ms", "p99 ms"]
    print_table("Clients beside a loop that never idles", header, busy)
    report = [[title, *report_cells(Tracker.load(at), bench.folder / "report.html")] for title, at in states.items()]
    print_table("The report", ["feed", "texts", "CPU s to write", "MB", "s to open", "s to zoom"], report)
