"""The speed of name disambiguation, beside scikit-learn on the same pages, on one thread."""

import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from random import Random

import msgspec
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits

from benchmarks.common import arguments, checked, hardware, print_table
from benchmarks.names_cases import Case, load
from benchmarks.timing import TRACKER
from tracker.config.names import NamesConfig
from tracker.files.reader import Reader
from tracker.names.disambiguator import Disambiguator
from tracker.text.html import visible_text

LARGE = 10_000
RUNS = 3

Job = Callable[[Case], object]


def ours(method: str) -> Job:
    """With its word lists loaded, but nothing cached of the pages' words."""
    disambiguator = Disambiguator()
    disambiguator.warm_up()

    def job(case: Case) -> object:
        config = NamesConfig(method=method, k=None if method == "auto" else len(set(case.people)))
        return disambiguator.people(case.name, [each.document for each in case.documents], config)

    return job


def peer(method: type) -> Job:
    def job(case: Case) -> object:
        matrix = TfidfVectorizer(stop_words="english").fit_transform(each.document.text for each in case.documents)
        return method(len(set(case.people)), random_state=0).fit_transform(matrix)

    return job


def per_100_pages(make: Callable[[], Job], cases: list[Case]) -> tuple[float, float]:
    """CPU seconds for the first name after start-up, and over all names."""
    runs = []
    for _ in range(RUNS):
        job, seconds = make(), []
        for case in cases:
            started = time.process_time()
            job(case)
            seconds.append(time.process_time() - started)
        runs.append(seconds)
    best, sizes = list(map(min, zip(*runs, strict=True))), [len(case.documents) for case in cases]
    return 100 * best[0] / sizes[0], 100 * sum(best) / sum(sizes)


def pages(data: Path) -> None:
    cases = [case for case in load(data, "weps1") if len(case.documents) >= 80]
    k_means, nmf = (per_100_pages(lambda method=method: peer(method), cases) for method in (KMeans, NMF))
    rows = [[f"scikit-learn {name}", *(f"{1000 * each:.0f}" for each in cost), "", ""] for name, cost in
            (("KMeans", k_means), ("NMF", nmf))]  # fmt: skip
    for method in ("auto", "kmeans", "kmedoids", "svd", "nmf"):
        first, usual = per_100_pages(lambda method=method: ours(method), cases)
        ratios = [checked(f"{other[1] / usual:.1f}×", other[1] >= 2 * usual) for other in (k_means, nmf)]
        ratios[0] *= method != "nmf"
        rows.append([method, checked(f"{1000 * first:.0f}", first < 0.3), f"{1000 * usual:.0f}", *ratios])
    header = ["method", "first name, ms", "all names, ms", "against KMeans", "against NMF"]
    print_table(f"CPU time per 100 web pages, {len(cases)} names ({hardware()})", header, rows)

    with Reader(data / "names" / "weps1-html.jsonl.gz") as reader:
        sources = [record.fields["html"] for record in reader.records()]
    started = time.process_time()
    for source in sources:
        visible_text(source)
    print(f"\nReading 100 pages of raw HTML adds {100_000 * (time.process_time() - started) / len(sources):.0f} ms.")


def one_large_name(data: Path, source: str, folder: Path) -> list[object]:
    """All of a set's names become one. Where documents are too few, they come again with a tenth of the words gone."""
    random, path = Random(0), folder / f"{source}.jsonl"
    labelled = [each for case in load(data, source) for each in case.documents]
    name = labelled[0].name
    with path.open("wb") as file:
        for number, each in enumerate(islice(cycle(labelled), LARGE)):
            words = each.document.text.replace(each.name, name).split(" ")
            text = " ".join(word for word in words if number < len(labelled) or random.random() > 0.1)
            record = msgspec.to_builtins(each.document) | {"name": name, "id": number, "text": text}
            file.write(msgspec.json.encode(record) + b"\n")
    started = time.perf_counter()
    command = [*TRACKER, "names", str(path), "--out", os.devnull]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, used = os.wait4(os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet), 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    cpu, wall, memory = used.ru_utime + used.ru_stime, time.perf_counter() - started, used.ru_maxrss // 1024
    return [source, f"{cpu:.1f}", checked(f"{wall:.1f}", wall < 60), checked(f"{memory:,}", memory < 2048)]


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [one_large_name(data, source, Path(folder)) for source in ("weps1", "dblp")]
    print_table(f"tracker names on {LARGE:,} documents of one name", ["made from", "CPU, s", "wall, s", "MiB"], rows)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        pages(data)


if __name__ == "__main__":
    main(arguments(__doc__, settings=False).parse_args().data)
