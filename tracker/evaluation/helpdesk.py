"""The tutorial's input: generated tickets as a help desk exports them. Run it as a module, with a file's name."""

import argparse
import csv
from datetime import timedelta
from pathlib import Path
from random import Random

from tracker.evaluation.simulation import START
from tracker.evaluation.tickets import CYCLE_DAYS, tickets

_INCIDENT, _FAULTY_VERSION = "checkout outage", "4.2.0"
_VERSIONS = {"4.0.3": 25, "4.1.1": 65, _FAULTY_VERSION: 10}


def fields_of(label: str | None, random: Random) -> dict[str, str]:
    """Most tickets about one incident come from one version."""
    is_hit = label == _INCIDENT and random.random() < 0.9
    version = _FAULTY_VERSION if is_hit else random.choices(list(_VERSIONS), list(_VERSIONS.values()))[0]
    return {"version": version, "channel": random.choice(["chat", "mail", "web"])}


def write_export(path: Path, later: bool) -> None:
    """The first two weeks, or the next two."""
    random, middle = Random(0), START + timedelta(days=CYCLE_DAYS / 2)
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["Ticket ID", "Created", "Requester", "Description", "Version", "Channel"])
        for text, label, _ in tickets():
            requester, fields = f"customer-{random.randrange(4000)}", fields_of(label, random).values()
            if text.timestamp and (text.timestamp >= middle) == later:
                table.writerow([text.id, f"{text.timestamp:%Y-%m-%d %H:%M:%S}", requester, text.text, *fields])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write two weeks of generated support tickets as CSV.")
    parser.add_argument("file", type=Path)
    parser.add_argument("--later", action="store_true", help="the two weeks after those")
    options = parser.parse_args()
    write_export(options.file, options.later)
