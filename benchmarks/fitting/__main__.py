"""Fits the engine's networks to the labelled streams, and writes them where the package has them.

With --held-out, it fits them once without each kind of feed, for `make quality ARGS="--networks FOLDER"`.
"""

from pathlib import Path

import numpy as np

from benchmarks import goals
from benchmarks.common import arguments
from benchmarks.fitting.feeds import Feed
from benchmarks.fitting.meanings import embedded
from benchmarks.fitting.rounds import fit_meaning, fit_words
from benchmarks.quality_runs import read
from tracker.topics.rules.tuning import NETWORKS_FILE, Tuning, write_networks

KINDS = {
    "articles": ["tdt2-q1", "reuters-articles"],
    "titles": ["news-titles", "news-titles-t", "aggregator"],
    "tweets": ["crisis-tweets"],
    "digests": ["reuters-2014", "world-events"],
    "queries": ["banking"],
}


def main() -> None:
    parser = arguments(__doc__, settings=False)
    parser.add_argument("--held-out", type=Path, metavar="FOLDER", help="write SET.json there for each set")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS), help="to hold out")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--meaning-rounds", type=int, default=4, help="0 needs no sentence model")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    feeds = [Feed.of(name, read(options.data, name)) for name in goals.LABELLED]

    for left_out in [KINDS[kind] for kind in options.kinds] if options.held_out else [[]]:
        print("Fitting", *(["without", *left_out] if left_out else []), end=" ", flush=True)
        used = [feed for feed in feeds if feed.name not in left_out]
        random = np.random.default_rng(options.seed)
        networks = fit_words(used, Tuning(), options.rounds, random)
        with_meanings = list(embedded(options.data, used)) if options.meaning_rounds else []
        networks = fit_meaning(with_meanings, Tuning(), networks, options.meaning_rounds, random)
        for path in [options.held_out / f"{name}.json" for name in left_out] or [NETWORKS_FILE]:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_networks(networks, path)
            print("", path, end="")
        print()


main()
