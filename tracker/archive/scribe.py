"""Writing on another thread, so that the database works while the engine does. No text may be delivered twice."""

from concurrent.futures import Future, ThreadPoolExecutor

from tracker.archive.messages import Delivery
from tracker.archive.store import Archive


class Scribe:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self._thread = ThreadPoolExecutor(1, "archive")
        self._writing: Future[bool] | None = None

    def write(self, delivery: Delivery) -> None:
        """Waits for the delivery before, and fails if that did."""
        parts = self.archive.prepare(delivery)
        self.flush()
        self._writing = self._thread.submit(self.archive.store_parts, parts, delivery, may_repeat=False)

    def flush(self) -> None:
        if self._writing:
            self._writing.result()

    def close(self) -> None:
        self._thread.shutdown()
        self.archive.close()
