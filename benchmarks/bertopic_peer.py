"""sentence-transformers with BERTopic, under their defaults: MODEL FILE OUT. It needs nothing of the tracker's."""

import json
import sys
from pathlib import Path


def main(model: str, source: str, target: str, wanted: str = "topics") -> None:
    """With `vectors`, it stops before BERTopic."""
    from sentence_transformers import SentenceTransformer

    records = list(map(json.loads, Path(source).read_bytes().splitlines()))
    texts, embedder = [record["text"] for record in records], SentenceTransformer(model, device="cpu")
    if wanted == "vectors":
        embedder.encode(texts)
        return
    from bertopic import BERTopic

    topics, _ = BERTopic(embedding_model=embedder).fit_transform(texts)
    with Path(target).open("w") as output:
        for record, topic in zip(records, topics, strict=True):
            print(json.dumps({"id": record["id"], "topic": int(topic)}), file=output)


if __name__ == "__main__":
    main(*sys.argv[1:])
