"""Find, track and retire the topics of a text stream."""

from typing import TYPE_CHECKING, Any

from tracker.errors import UserError
from tracker.records import Assignment, Event, Text, Theme, Topic, Update

if TYPE_CHECKING:
    from tracker.notebook import Tracker
    from tracker.service.lookup import Lookup

__all__ = ["Assignment", "Event", "Lookup", "Text", "Theme", "Topic", "Tracker", "Update", "UserError"]


def __getattr__(name: str) -> Any:
    # Loading the engine takes longer than `tracker --help` may.
    if name == "Tracker":
        from tracker.notebook import Tracker

        return Tracker
    if name == "Lookup":
        from tracker.service.lookup import Lookup

        return Lookup
    raise AttributeError(f"module 'tracker' has no attribute {name!r}")
