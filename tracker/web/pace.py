"""Keeps clients from slowing the consumer loop, with which the server shares one interpreter."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from starlette.concurrency import run_in_threadpool

Result = TypeVar("Result")

_REST_PER_WORK = 4  # beside a loop that never idles
_FREE_REST = 1.0  # seconds that may be owed before anyone waits
_MOST_REST = 2.0
_SAMPLE_SECONDS = 0.25
_WORKERS = 8  # most of them wait for a tracker's lock, and all get it at once


class _Clocks(NamedTuple):
    wall: float
    process: float  # CPU seconds
    server: float  # the server's part of those


class Pace:
    """The server rests in proportion to its own work and to how busy the rest of the process is.

    So an idle tracker answers at full speed, and a busy one gives its clients about a quarter of the time.
    """

    def __init__(self) -> None:
        self._workers = asyncio.Semaphore(_WORKERS)
        self._queue = asyncio.Lock()
        self._worker_seconds = 0.0
        self._charged = 0.0
        self._rested_at = 0.0
        self._busy = 0.0
        self._sample = _Clocks(time.monotonic(), time.process_time(), 0.0)

    async def turn(self) -> None:
        async with self._queue:
            self._charge()
            if (rest := self._rested_at - time.monotonic() - _FREE_REST) > 0:
                # In fewer, longer rests: each waking takes the interpreter from the loop.
                await asyncio.sleep(rest + 0.05)

    async def run(self, work: Callable[[], Result]) -> Result:
        """Do work that may wait for a tracker's lock on another thread, in its turn."""

        def timed() -> Result:
            started = time.thread_time()
            try:
                return work()
            finally:
                spent = time.thread_time() - started
                self._worker_seconds += spent

        async with self._workers:
            await self.turn()
            try:
                return await run_in_threadpool(timed)
            finally:
                self._charge()

    def _charge(self) -> None:
        now, own = time.monotonic(), time.thread_time() + self._worker_seconds
        if now - self._sample.wall >= _SAMPLE_SECONDS:
            earlier, self._sample = self._sample, _Clocks(now, time.process_time(), own)
            self._busy = _busyness(earlier, self._sample)
        owed = (own - self._charged) * _REST_PER_WORK * self._busy
        self._charged = own
        self._rested_at = min(max(self._rested_at, now) + owed, now + _MOST_REST)


def _busyness(before: _Clocks, after: _Clocks) -> float:
    """From 0 to 1: how much the other threads used of the time that the server left them."""
    elapsed, own = after.wall - before.wall, after.server - before.server
    used = (after.process - before.process - own) / max(elapsed - own, elapsed / 2)
    # A loop that gets a third of the time may well want all of it.
    return min((3 * used) ** 2, 1)
