import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tracker.web import pace


@pytest.mark.parametrize(("loop_load", "least", "most"), [(0.0, 0.99, 1), (0.05, 0.7, 1), (1.0, 0.2, 0.3)])
def test_eager_clients_get_the_time_that_the_loop_can_spare(monkeypatch, loop_load, least, most):
    """On simulated clocks: the loop works for `loop_load` of the time that the server leaves it."""
    clock = SimpleNamespace(wall=0.0, server=0.0, loop=0.0)

    async def rest(seconds):
        clock.wall += seconds
        clock.loop += seconds * loop_load

    async def clients():
        paced = pace.Pace()
        while clock.wall < 60:
            await paced.turn()
            clock.wall += 0.005
            clock.server += 0.005
            clock.loop += 0.005 * loop_load
            clock.wall += 0.005 * loop_load

    clocks = {"monotonic": lambda: clock.wall, "thread_time": lambda: clock.server}
    monkeypatch.setattr(pace, "time", SimpleNamespace(**clocks, process_time=lambda: clock.server + clock.loop))
    monkeypatch.setattr(pace, "asyncio", SimpleNamespace(Lock=asyncio.Lock, Semaphore=asyncio.Semaphore, sleep=rest))
    # A thread of its own, since Playwright may be running an event loop on this one.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, clients()).result()
    assert least <= clock.server / clock.wall <= most
