"""Settings of name disambiguation."""

from typing import Annotated, Literal

from tracker.config.values import Duration, Section, doc

Method = Literal["auto", "kmeans", "kmedoids", "svd", "nmf"]
Ranking = Literal["mean", "best", "top-k", "median"]


class NamesConfig(Section, frozen=True):
    method: Annotated[Method, doc("auto, or one of the paper's: kmeans, kmedoids, svd, nmf.")] = "auto"
    k: Annotated[int | None, doc("The number of people per name; null estimates it.")] = None
    ranking: Annotated[Ranking, doc("Order people by their documents' ranks: mean, best, top-k or median.")] = "mean"
    top_k: Annotated[int, doc("How many of a person's best ranks `top-k` averages.", ge=1)] = 2
    svd_rank: Annotated[int, doc("Dimensions that `svd` keeps.", ge=1, le=500)] = 12
    seed: Annotated[int, doc("Seed of the random starts.", ge=0)] = 0
    max_documents: Annotated[int, doc("Documents under one name; a name with more is refused.", ge=1)] = 20_000
    max_waiting_mb: Annotated[int, doc("MB of unfinished requests that a worker holds per partition.", ge=1)] = 256
    parts_timeout: Annotated[Duration, doc("How long a worker waits for a request's next part.")] = Duration("10m")

    def __post_init__(self) -> None:
        if self.k is not None and self.k < 1:
            raise ValueError(f"k: must be at least 1, not {self.k}")
