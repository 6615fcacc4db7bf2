"""Other libraries on the same job: texts in, a cluster for each out, in one pass.

`python -m benchmarks.peers NAME FILE OUT` goes from a JSON Lines file to written assignments, as `tracker replay` does.
Each peer imports its own library, so that its start-up is its own. It reads and writes with the product's JSON library.
"""

import multiprocessing
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec

BATCH, CLUSTERS, FEATURES = 600, 50, 2**15
MINILM, _LEAST_COSINE, _MOST_CLUSTERS = "sentence-transformers/all-MiniLM-L6-v2", 0.6, 100_000

Item = TypeVar("Item")
Peer = Callable[[list[str]], list[int]]
_Assigned = tuple[list[str], list[int]]  # a batch's ids and clusters


def _hashing() -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    return HashingVectorizer(n_features=FEATURES, stop_words="english", alternate_sign=False, dtype="float32")


def _kmeans() -> Any:
    from sklearn.cluster import MiniBatchKMeans

    return MiniBatchKMeans(CLUSTERS, batch_size=BATCH, n_init=1, random_state=0)


def minibatch_kmeans() -> Peer:
    vectorizer, model = _hashing(), _kmeans()
    return lambda texts: model.partial_fit(vectorizer.transform(texts)).labels_.tolist()


def _vectorized(lines: list[bytes]) -> tuple[list[str], Any]:
    records = list(map(_decode, lines))
    return [record.id for record in records], _hashing().transform([record.text for record in records])


def minibatch_kmeans_on_two_cores(lines: Iterable[bytes]) -> Iterator[_Assigned]:
    """Most of its time goes to the vectorizer, which is Python, so two more processes do that."""
    model, _ = _kmeans(), _hashing()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for ids, vectors in pool.imap(_vectorized, batches(lines)):
            yield ids, model.partial_fit(vectors).labels_.tolist()
        pool.close()
        pool.join()


def minilm_single_pass() -> Peer:
    """A text joins the nearest cluster, or starts one. It embeds with the product's own runner of ONNX models."""
    import numpy as np

    from tracker.sentences.model import SentenceModel
    from tracker.sentences.vectors import MEANING_SIZE

    model, sums = SentenceModel(MINILM), []
    centres = np.zeros((_MOST_CLUSTERS, MEANING_SIZE), np.float32)

    def assign(vector: Any) -> int:
        vector = vector / (np.linalg.norm(vector) or 1)
        cosines = centres[: len(sums) + 1] @ vector
        if cosines[nearest := int(cosines.argmax())] < _LEAST_COSINE:
            nearest = len(sums)
            sums.append(0)
        sums[nearest] = sums[nearest] + vector
        centres[nearest] = sums[nearest] / (np.linalg.norm(sums[nearest]) or 1)
        return nearest

    return lambda texts: list(map(assign, model.embed(texts).astype(np.float32)))


def minibatch_nmf() -> Peer:
    from sklearn.decomposition import MiniBatchNMF

    vectorizer, model = _hashing(), MiniBatchNMF(CLUSTERS, batch_size=BATCH, random_state=0)

    def assign(texts: list[str]) -> list[int]:
        vectors = vectorizer.transform(texts)
        return model.partial_fit(vectors).transform(vectors).argmax(axis=1).tolist()

    return assign


def gensim_nmf() -> Peer:
    from gensim.matutils import Sparse2Corpus
    from gensim.models.nmf import Nmf

    vectorizer = _hashing()
    model = Nmf(id2word=dict.fromkeys(range(FEATURES), ""), num_topics=CLUSTERS, chunksize=BATCH, random_state=0)

    def assign(texts: list[str]) -> list[int]:
        bags = list(Sparse2Corpus(vectorizer.transform(texts), documents_columns=False))
        model.update(bags, eval_every=0)
        return [max(model[bag], key=lambda pair: pair[1], default=(-1,))[0] for bag in bags]

    return assign


def textclust() -> Peer:
    from river.cluster import TextClust
    from river.feature_extraction import BagOfWords
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    # With its default fixed radius, texts as short as headlines hardly ever join a cluster.
    bag, model = BagOfWords(stop_words=set(ENGLISH_STOP_WORDS)), TextClust(auto_r=True)

    def assign(text: str) -> int:
        words = bag.transform_one(text)
        model.learn_one(words)
        return model.predict_one(words)

    return lambda texts: list(map(assign, texts))


PEERS = {
    "MiniBatchKMeans": minibatch_kmeans,
    "TextClust": textclust,
    "MiniBatchNMF": minibatch_nmf,
    "gensim-Nmf": gensim_nmf,
}
TWO_CORES, SINGLE_PASS = "MiniBatchKMeans-2", "MiniLM"


def batches(items: Iterable[Item], size: int = BATCH) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


class _Record(msgspec.Struct):
    id: str
    text: str


_decode = msgspec.json.Decoder(_Record).decode


def _in_turn(assign: Peer, lines: Iterable[bytes]) -> Iterator[_Assigned]:
    for batch in batches(map(_decode, lines)):
        yield [record.id for record in batch], assign([record.text for record in batch])


def main(name: str, source: str, target: str) -> None:
    encode, makers = msgspec.json.Encoder().encode_lines, PEERS | {SINGLE_PASS: minilm_single_pass}
    with Path(source).open("rb") as lines, Path(target).open("wb") as output:
        assigned = minibatch_kmeans_on_two_cores(lines) if name == TWO_CORES else _in_turn(makers[name](), lines)
        for ids, topics in assigned:
            output.write(encode([{"id": id, "topic": topic} for id, topic in zip(ids, topics, strict=True)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
