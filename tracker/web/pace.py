"""Keeps clients from slowing the consumer loop, with which the server shares one interpreter."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from starlette.concurrency import run_in_threadpool

Result = TypeVar("Result")

_REST_PER_WORK = 12  # beside a loop that never idles
_FREE_REST = 0.5  # seconds that may be owed before anyone waits
_MOST_REST = 2.0
_SAMPLE_SECONDS = 0.25
_WORKERS = 2


class Pace:
    """The server rests in proportion to its own work and to how busy the rest of the process is.

    So an idle tracker answers at full speed, and a busy one gives its clients about a tenth of the time.
    """

    def __init__(self) -> None:
        self._workers = asyncio.Semaphore(_WORKERS)
        self._queue = asyncio.Lock()
        self._worker_seconds = 0.0
        self._charged = 0.0
        self._rested_at = 0.0
        self._busy = 0.0
        self._sample = time.monotonic(), time.process_time(), 0.0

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
                self._worker_seconds += time.thread_time() - started

        async with self._workers:
            await self.turn()
            try:
                return await run_in_threadpool(timed)
            finally:
                self._charge()

    def _charge(self) -> None:
        now, own = time.monotonic(), time.thread_time() + self._worker_seconds
        then, process_then, own_then = self._sample
        if now - then >= _SAMPLE_SECONDS:
            self._sample = now, time.process_time(), own
            others, left = self._sample[1] - process_then - (own - own_then), now - then - (own - own_then)
            # A loop that gets a third of the time may well want all of it.
            self._busy = min((3 * others / max(left, (now - then) / 2)) ** 2, 1)
        owed = (own - self._charged) * _REST_PER_WORK * self._busy
        self._charged, self._rested_at = own, min(max(self._rested_at, now) + owed, now + _MOST_REST)
