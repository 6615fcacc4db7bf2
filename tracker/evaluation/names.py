"""How well documents were sorted into people: the paper's measures, and B-cubed."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from tracker.errors import UserError


class NameScores(NamedTuple):
    precision: float
    recall: float
    f_measure: float
    rand: float
    b3_precision: float
    b3_recall: float
    b3_f1: float


def score_names(true: Mapping[str, Mapping[str, Hashable]], found: Mapping[str, Sequence[Sequence[str]]]) -> NameScores:
    """Each measure's mean over the names. `true` has each name's labels by document id, `found` its clusters."""
    if not true:
        raise UserError("There are no labelled documents to score.")
    scores = []
    for name, labels in true.items():
        cluster_of = {document: index for index, cluster in enumerate(found.get(name, [])) for document in cluster}
        if missing := labels.keys() - cluster_of.keys():
            raise UserError(f"Document {min(missing)} of {name} is in no cluster. Are these that file's results?")
        scores.append(score_name(list(labels.values()), [cluster_of[document] for document in labels]))
    return NameScores(*map(fmean, zip(*scores, strict=True)))


def score_name(people: Sequence[Hashable], clusters: Sequence[Hashable]) -> NameScores:
    """Score one name, given each document's true person and its cluster."""
    joint = Counter(zip(people, clusters, strict=True))
    # A document is correct for precision if it is of its cluster's main person, and for recall the other way round.
    by_size = sorted(joint.items(), key=lambda item: item[1])
    precision = sum({cluster: shared for (_, cluster), shared in by_size}.values()) / len(people)
    recall = sum({person: shared for (person, _), shared in by_size}.values()) / len(people)
    disagreements = _pairs(Counter(people)) + _pairs(Counter(clusters)) - 2 * _pairs(joint)
    rand = 1 - disagreements / max(len(people) * (len(people) - 1) // 2, 1)
    return NameScores(precision, recall, _harmonic(precision, recall), rand, *b_cubed(people, clusters))


def b_cubed(true: Sequence[Hashable], found: Sequence[Hashable]) -> tuple[float, float, float]:
    """B-cubed precision, recall and F1 of two labellings of the same items."""
    joint, true_sizes, found_sizes = Counter(zip(true, found, strict=True)), Counter(true), Counter(found)
    precision = sum(shared**2 / found_sizes[group] for (_, group), shared in joint.items()) / len(true)
    recall = sum(shared**2 / true_sizes[group] for (group, _), shared in joint.items()) / len(true)
    return precision, recall, _harmonic(precision, recall)


def _pairs(sizes: Mapping[Any, int]) -> int:
    return sum(size * (size - 1) // 2 for size in sizes.values())


def _harmonic(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall)
