"""A snapshot in the making, while the loop goes on.

Between two batches a few streams are copied, and another thread packs them as one part. What those streams are given
later are their arrears, with which the new journal begins. Until the draft is whole, the earlier snapshot and its
journal are the state, so a draft can be dropped at any time.
"""

import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor

from msgspec.structs import replace

from tracker.api import Tracker
from tracker.compiled import Array
from tracker.kafka.writer import Message
from tracker.records import Update
from tracker.service.state import journal
from tracker.storage.checkpoint import Checkpoint
from tracker.topics.stream import Stream

_COPYING_SECONDS = 0.04
_PARTS_UNDER_WAY = 2
_TRANSACTION_BYTES = 2 << 20

_Noted = dict[str, Callable[[], dict[str, Array]]]


class Draft:
    def __init__(self, tracker: Tracker) -> None:
        self.began_at = time.time()
        self.taken: dict[str, Stream] = {}
        self.next_topic_ids: dict[str, int] = {}  # when each stream was taken
        self.arrears = journal.Unwritten()
        self.size = 0
        self._tracker, self._waiting = tracker, deque(tracker.streams)
        self._packer = ThreadPoolExecutor(1, "snapshot")
        self._parts: deque[Future[bytes]] = deque()
        self._unsent: deque[Message] = deque()

    @property
    def can_take(self) -> bool:
        return bool(self._waiting) and len(self._parts) < _PARTS_UNDER_WAY

    @property
    def is_whole(self) -> bool:
        return not (self._waiting or self._parts or self._unsent)

    def take(self, next_topic_ids: Mapping[str, int]) -> None:
        """Copy the next few streams. All that they have read must be committed."""
        noted: _Noted = {}
        until = time.monotonic() + _COPYING_SECONDS
        with self._tracker.lock:
            while self._waiting and not (noted and time.monotonic() > until):
                if stream := self._tracker.streams.get(name := self._waiting.popleft()):
                    noted[name], self.taken[name] = stream.noted_columns(), stream
                    self.next_topic_ids[name] = next_topic_ids.get(name, 1)
            frame = self._tracker.checkpoint(without=self._tracker.streams)
        self._parts.append(self._packer.submit(_packed, frame, noted))

    def collect(self, records_of: Callable[[bytes], list[Message]]) -> bool:
        """Queue the parts that are packed. Whether there was one."""
        size = self.size
        while self._parts and self._parts[0].done():
            self.size += len(part := self._parts.popleft().result())
            self._unsent += records_of(part)
        return self.size > size

    def next_records(self) -> list[Message]:
        """As many as one short transaction holds."""
        records, room = [], _TRANSACTION_BYTES
        while self._unsent and room > 0:
            records.append(self._unsent.popleft())
            room -= len(records[-1].value or b"")
        return records

    def follow(self, given: journal.Input, update: Update, seconds: float) -> bool:
        """Note the arrears. False after a command, or if a stream that is taken was dropped: the draft is spoilt."""
        taken, streams = self.taken, self._tracker.streams
        if not isinstance(given, journal.Texts) or any(streams.get(name) is not taken[name] for name in taken):
            return False
        if texts := [text for text in given.texts if text.stream in taken]:
            events = [event for event in update.events if event.data.stream in taken]
            theirs = Update(events, [each for each in update.assignments if each.stream in taken])
            self.arrears.add(journal.Arrears(texts), theirs, seconds * len(texts) / len(given.texts))
        return True


def _packed(frame: Checkpoint, noted: _Noted) -> bytes:
    return replace(frame, streams={name: noted.pop(name)() for name in list(noted)}).to_bytes()
