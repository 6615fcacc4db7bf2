"""What a loop says about itself, for the probes, the metrics and the dashboard."""

import time
from typing import Literal

State = Literal["starting", "standby", "active", "stalled", "broker_lost", "finished"]


class Health:
    """The loop calls `beat` on every turn. On Kafka, a thread beside it keeps `state` and `lag`."""

    def __init__(self, state: State = "starting") -> None:
        self.state: State = state
        self.lag: int | None = None  # records that wait in the input, where that is known
        # Each stream's last committed event, by number. Later ones may yet be undone. None where nothing is committed.
        self.committed: dict[str, int] | None = None
        self._positions: dict[str, int] = {}
        self._moved_at: dict[str, float] = {}
        self._last_beat: float | None = None

    def settle(self, positions: dict[str, int], last_numbers: dict[str, int]) -> None:
        """Note how far each stream is committed."""
        before, now = self._positions, time.monotonic()
        self._moved_at = {
            name: self._moved_at[name] if before.get(name) == at else now for name, at in positions.items()
        }
        self._positions, self.committed = positions, last_numbers

    def idle_seconds(self) -> dict[str, int]:
        """For each stream, since its last text, or since this process took it up."""
        now = time.monotonic()
        return {name: int(now - moved_at) for name, moved_at in self._moved_at.items()}

    def beat(self) -> None:
        self._last_beat = time.monotonic()

    def is_live(self, stall_after: float) -> bool:
        """Start-up may compile for long, so silence counts only from the first beat."""
        if self._last_beat is None or self.state == "finished":
            return True
        return time.monotonic() - self._last_beat < stall_after

    @property
    def is_ready(self) -> bool:
        """A standby is ready too, or a rolling update would wait for it for ever."""
        return self.state in ("standby", "active", "finished")
