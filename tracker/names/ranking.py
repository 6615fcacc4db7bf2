"""The order of the people, from their documents' places in the search results (equations 15 to 18)."""

from collections.abc import Sequence
from statistics import fmean, median

from tracker.config.names import Ranking


def filled_ranks(ranks: Sequence[float | None]) -> list[float]:
    """Documents without a rank follow the others, in the order given."""
    last = max((rank for rank in ranks if rank is not None), default=0)
    return [(last := last + 1) if rank is None else rank for rank in ranks]


def cluster_score(ranks: Sequence[float], documents: int, ranking: Ranking, top_k: int) -> float:
    """Lower is better. `ranks` are one cluster's, ascending; `documents` counts those of all clusters."""
    match ranking:
        case "mean":
            return fmean(ranks) / documents
        case "best":
            return float(ranks[0])
        case "top-k":
            return fmean(ranks[:top_k]) / documents
        case "median":
            return float(median(ranks))


def ranked(
    clusters: Sequence[int], ranks: Sequence[float], ranking: Ranking, top_k: int
) -> list[tuple[float, list[int]]]:
    """Each cluster's score and its documents by rank. Of two equal scores, the one with the best rank leads."""
    members: dict[int, list[int]] = {}
    for document in sorted(range(len(ranks)), key=ranks.__getitem__):
        members.setdefault(clusters[document], []).append(document)
    scored = [
        (cluster_score([ranks[document] for document in documents], len(ranks), ranking, top_k), documents)
        for documents in members.values()
    ]
    return sorted(scored, key=lambda each: each[0])
