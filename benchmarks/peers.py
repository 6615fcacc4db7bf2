"""Other libraries on the same job: texts in, a cluster for each out, in one pass.

`python -m benchmarks.peers NAME FILE OUT` goes from a JSON Lines file to written assignments, as `tracker replay` does.
Each peer imports its own library, so that its start-up is its own. It reads and writes with the product's JSON library.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec

BATCH, CLUSTERS, FEATURES = 600, 50, 2**15

Item = TypeVar("Item")
Peer = Callable[[list[str]], list[int]]


def _hashing() -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    return HashingVectorizer(n_features=FEATURES, stop_words="english", alternate_sign=False, dtype="float32")


def minibatch_kmeans() -> Peer:
    from sklearn.cluster import MiniBatchKMeans

    vectorizer, model = _hashing(), MiniBatchKMeans(CLUSTERS, batch_size=BATCH, n_init=1, random_state=0)
    return lambda texts: model.partial_fit(vectorizer.transform(texts)).labels_.tolist()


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


def batches(items: Iterable[Item], size: int = BATCH) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


class _Record(msgspec.Struct):
    id: str
    text: str


def main(name: str, source: str, target: str) -> None:
    assign, decoder, encoder = PEERS[name](), msgspec.json.Decoder(_Record), msgspec.json.Encoder()
    with Path(source).open("rb") as lines, Path(target).open("wb") as output:
        for batch in batches(map(decoder.decode, lines)):
            pairs = zip(batch, assign([record.text for record in batch]), strict=True)
            output.write(encoder.encode_lines([{"id": record.id, "topic": topic} for record, topic in pairs]))


if __name__ == "__main__":
    main(*sys.argv[1:])
