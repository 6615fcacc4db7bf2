import csv
import json
import zlib

import numpy as np
import pyarrow
import pytest
from pyarrow import parquet

from tracker.api import Tracker
from tracker.config import load_config
from tracker.errors import RecordError, UserError
from tracker.files.decoder import Decoder
from tracker.files.reader import Reader
from tracker.records import Text
from tracker.sentences import embedder
from tracker.sentences.vectors import as_record, meaning_of, meanings_of

VECTOR = [0.5, -1.0, 0.25]
MEANING = np.array([64, -127, 32] + [0] * 381, np.int8).tobytes()


def reading(length=3, **fields):
    settings = {f"input.fields.{name}": value for name, value in fields.items()}
    return load_config(None, settings | {"input.vector_length": length}, {}).input


@pytest.mark.property
@pytest.mark.parametrize(("length", "error"), [(3, 0.01), (384, 0.002), (500, 0.03), (1536, 0.05)])
def test_meanings_keep_cosines_at_any_scale_and_survive_sending(length, error):
    draw = np.random.default_rng(length)
    vectors = draw.normal(size=(40, length)) + draw.normal(size=(4, length)).repeat(10, 0) + 0.3
    meanings = meanings_of(vectors * 10.0 ** draw.integers(-300, 300, (40, 1)))

    def cosines(rows):
        units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        return units @ units.T

    assert np.abs(cosines(meanings.astype(float)) - cosines(vectors)).mean() < error
    for meaning in map(bytes, meanings.view(np.uint8)):
        assert Decoder(reading(length)).record(as_record(Text("a", meaning=meaning), length)).meaning == meaning


def test_the_fold_that_saved_models_depend_on_stays():
    assert zlib.crc32(meaning_of(list(range(1000)), 1000)) == 3533014328


@pytest.mark.parametrize(
    "vector", [VECTOR, np.float32(VECTOR), [2, -4, 1], "[0.5, -1, 2.5e-1]", "[ 0.5 -1.\n 0.25]", "{0.5,-1,0.25}"]
)
def test_a_vector_may_be_written_in_the_usual_ways(vector):
    assert Decoder(reading()).given({"text": "a", "vector": vector}).meaning == MEANING


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("[1, 2]", "has 2 numbers, and input.vector_length is 3"),
        ("[]", "has 0 numbers"),
        *((f"[1, 2, {bad}]", "finite") for bad in ("NaN", "Infinity", "1e999", "null", "true", '"3"', "9" * 400)),
        ('"[1, 2, nan]"', "finite"),
        ("[true, false, true]", "finite"),
        *((bad, "not a list") for bad in ("7", '"network"', '{"a": 1}', "[[1, 2, 3]]", "[1, [2], 3]", '"[1 ... 3]"')),
    ],
)
def test_a_bad_vector_rejects_its_record(written, reason):
    record = f'{{"text": "a", "vector": {written}}}'.encode()
    with pytest.raises(RecordError, match=reason):
        Decoder(reading()).value(record)
    assert Decoder(reading(0)).value(record) == Text("a")


@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet"])
def test_files_give_their_vectors(tmp_path, kind):
    path, vectors = tmp_path / f"texts.{kind}", [VECTOR, [1.0], None]
    records = [{"text": "printer jam", "embedding": vector} for vector in vectors]
    if kind == "parquet":
        parquet.write_table(pyarrow.Table.from_pylist(records), path)
    elif kind == "csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([records[0], *(record.values() for record in records)])
    else:
        path.write_text("\n".join(map(json.dumps, records)))
    with Reader(path, reading(vector="embedding")) as reader:
        batches = list(reader.batches())
    assert [text.meaning for batch in batches for text in batch.texts] == [MEANING, None]
    assert [each.record for batch in batches for each in batch.rejections] == [2]


def test_a_named_field_needs_its_length():
    with pytest.raises(UserError, match=r"input\.vector_length: say how many"):
        reading(0, vector="embedding")


def test_a_saved_model_knows_the_length_of_its_vectors(tmp_path, caplog):
    embedder._warn_of_missing_vectors.cache_clear()
    tracker = Tracker({"input.vector_length": 3})
    tracker.feed([{"text": "printer jam", "vector": VECTOR}, "no vector", "nor here"])
    assert caplog.text.count("go by their words alone") == 1
    tracker.save(tmp_path / "model")
    with pytest.raises(RecordError, match="has 2 numbers"):
        Tracker.load(tmp_path / "model").feed({"text": "a", "vector": [1, 2]})
    for length, described in ((4, "input.vector_length=4"), (0, "words alone")):
        with pytest.raises(UserError, match=f"made with input.vector_length=3, not with {described}"):
            Tracker.load(tmp_path / "model", {"input.vector_length": length})
    with pytest.raises(RecordError, match="384 bytes"):
        tracker.feed(Text("a", meaning=b"short"))
