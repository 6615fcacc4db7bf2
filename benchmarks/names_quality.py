"""How well names are disambiguated: `auto` against its targets, and the paper's comparisons."""

import time
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.common import arguments, checked, print_table
from benchmarks.names_cases import SETS, Case, bare, changed, load, lower_cased
from benchmarks.names_fit import examples, fit
from tracker.config.text import TextConfig
from tracker.evaluation.names import NameScores, score_name
from tracker.names.disambiguator import Disambiguator
from tracker.names.mentions import Name
from tracker.names.paper import paper_clusters, tf_idf
from tracker.names.words import WordReader

TARGETS = dict(zip(SETS, (0.88, 0.79, 0.90, 0.74, 0.80), strict=True))
PAPER = [("kmeans", 0), ("kmedoids", 0), ("svd", 2), ("svd", 4), ("svd", 8), ("svd", 12), ("nmf", 0)]


def f1(cases: list[Case], disambiguator: Disambiguator) -> list[float]:
    scores = []
    for case in cases:
        clusters = disambiguator.people(case.name, [each.document for each in case.documents]).clusters
        place = {document: at for at, cluster in enumerate(clusters) for document in cluster.documents}
        scores.append(score_name(case.people, [place[each.document.id] for each in case.documents]).b3_f1)
    return scores


def shipped(data: Path, sets: dict[str, list[Case]]) -> None:
    auto, rows = Disambiguator(), []
    for source, cases in sets.items():
        score = fmean(f1(cases, auto))
        varied = [fmean(f1([changed(case, change) for case in cases], auto)) for change in (lower_cased, bare)]
        rows.append([source, TARGETS[source], checked(f"{score:.3f}", score >= TARGETS[source]), *varied])
    print_table("B-cubed F1 of auto as shipped", ["set", "target", "as given", "lower-cased", "bare words"], rows)

    pages = load(data, "weps1-html")
    ids = {each.document.id for case in pages for each in case.documents}
    texts = [case._replace(documents=[d for d in case.documents if d.document.id in ids]) for case in sets["weps1"]]
    scores = [fmean(f1([case for case in cases if case.documents], auto)) for cases in (pages, texts)]
    print_table("The pages of weps1-html", ["as HTML", "as text"], [scores])


def held_out(data: Path, sets: dict[str, list[Case]]) -> None:
    made = examples(data)
    halves = [Disambiguator(model=fit([each for each in made if each.case.fold != fold])) for fold in (0, 1)]
    rows = []
    for source, cases in sets.items():
        unseen_names = [score for case in cases for score in f1([case], halves[case.fold])]
        unseen_set = f1(cases, Disambiguator(model=fit([each for each in made if each.case.source != source])))
        rows.append([source, fmean(unseen_names), fmean(unseen_set)])
    print_table("B-cubed F1 of auto, fitted again", ["set", "without the name's half", "without the whole set"], rows)


def paper(sets: dict[str, list[Case]], seeds: int) -> None:
    """With the true k. The time is the method's own, from the finished matrix."""
    reader = WordReader(TextConfig())
    scores: dict[tuple[str, int], dict[str, list[NameScores]]] = {each: {name: [] for name in sets} for each in PAPER}
    seconds = dict.fromkeys(PAPER, 0.0)
    for source, cases in sets.items():
        for case in cases:
            texts = [each.document.full_text() for each in case.documents]
            table, weights, *_ = tf_idf(reader.read(texts, Name(case.name).spellings))
            for (method, rank), seed in product(PAPER, range(seeds)):
                started = time.process_time()
                clusters = paper_clusters(table, weights, method, len(set(case.people)), rank, seed)
                seconds[method, rank] += (time.process_time() - started) / seeds * (source == "weps1")
                scores[method, rank][source].append(score_name(case.people, clusters.tolist()))
    names = [f"{method} {rank or ''}".strip() for method, rank in PAPER]
    rows = [[*np.mean(scores[each]["weps1"], axis=0)[:4], f"{1000 * seconds[each]:.0f}"] for each in PAPER]
    header = ["method", "precision", "recall", "F-measure", "Rand", "ms, all names"]
    print_table("The paper's measures on weps1", header, ([name, *row] for name, row in zip(names, rows, strict=True)))
    rows = [[fmean(score.b3_f1 for score in scores[each][source]) for source in sets] for each in PAPER]
    print_table("B-cubed F1", ["method", *sets], ([name, *row] for name, row in zip(names, rows, strict=True)))


def main() -> None:
    parser = arguments(__doc__, settings=False)
    parser.add_argument("--held-out", action="store_true", help="fit again without names and without whole sets")
    parser.add_argument("--paper", action="store_true", help="compare the paper's methods")
    parser.add_argument("--seeds", type=int, default=5, help="runs of each of the paper's methods")
    options = parser.parse_args()
    sets = {source: load(options.data, source) for source in SETS}
    if options.held_out:
        held_out(options.data, sets)
    elif options.paper:
        paper(sets, options.seeds)
    else:
        shipped(options.data, sets)


if __name__ == "__main__":
    main()
