"""A checkpoint of format 1 must stay usable. `python -m tests.files.test_checkpoint_fixture` makes it anew."""

from pathlib import Path

from tracker.api import Tracker
from tracker.files.checkpoint import Checkpoint

FIXTURE = Path(__file__).with_name("format-1.checkpoint")
SUBJECTS = [
    ("Printer paper jam", ["in the tray", "after the update", "on floor two", "with a red light"]),
    ("Password reset link", ["has expired", "never arrives", "opens a blank page", "goes to spam"]),
    ("Invoice charged twice", ["this month", "on my card", "by mistake", "for the yearly plan"]),
]


def make():
    tracker = Tracker({"model.starting_set": 24, "model.starting_topics": 3, "model.window": 20})
    tracker.feed([f"{subject} {details[turn % 4]}" for turn in range(12) for subject, details in SUBJECTS])
    topics = {subject: tracker.weigh(subject).topic for subject, _ in SUBJECTS}
    tracker.checkpoint({"topics": topics}).save(FIXTURE)


def test_a_checkpoint_of_format_1_loads_and_goes_on():
    topics = Checkpoint.load(FIXTURE).extras["topics"]
    assert len(set(topics.values()) - {None}) == len(SUBJECTS)
    tracker = Tracker.load(FIXTURE)
    assert {topic.id for topic in tracker.topics()} >= set(topics.values())
    last = {each.id: each.topic for each in tracker.feed([f"{subject} again" for subject in topics]).assignments}
    assert [last[number] for number in ("37", "38", "39")] == list(topics.values())


if __name__ == "__main__":
    make()
