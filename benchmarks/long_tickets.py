"""Alarms on long support tickets: how many planted incidents are caught, and at what rate of alarms."""

from benchmarks.common import arguments, checked, print_table
from benchmarks.planted import INCIDENTS, incident_of, planted_tickets
from benchmarks.quality_runs import read, track

LEAST_CAUGHT = 22
LEAST_DAYS = 15  # for each alarm, true or false


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    options, rows = parser.parse_args(), []
    questions, prose = ([each.text for each in read(options.data, name)] for name in ("firefox-support", "banking"))
    for seed in options.seeds:
        stream = planted_tickets(questions, prose, seed)
        told = [incident_of(event) for event in track(stream, options.set).events if event.is_alarm]
        caught = set(told) - {None}
        days = (stream[-1].text.timestamp - stream[0].text.timestamp).days / max(len(told), 1)
        marks = checked(len(caught), len(caught) >= LEAST_CAUGHT), checked(f"{days:.1f}", days >= LEAST_DAYS)
        rows.append([seed, *marks, len(told), told.count(None), ", ".join(sorted(INCIDENTS.keys() - caught))])
    header = ["seed", "caught", "days for each alarm", "alarms", "not planted", "missed"]
    print_table(f"{len(INCIDENTS)} planted incidents: at least {LEAST_CAUGHT}, with {LEAST_DAYS} days", header, rows)


if __name__ == "__main__":
    main()
