import pytest

from tests.archive.support import bytes_of, day, delivery, ids
from tests.sentence_models import MINILM, MINILM_ONNX, loaded
from tracker.archive.messages import Delivery, Erasure, TextsQuery, TrendsQuery
from tracker.archive.store import Archive
from tracker.config.text import TextConfig
from tracker.errors import UserError
from tracker.records import Text
from tracker.sentences import embedder

WRITTEN = ["my card has not come yet", "the app crashes at login", "how long until the card arrives", "a cake recipe"]
ABOUT = "late Mastercard shipment"
CONFIG = TextConfig(sentence_model=MINILM)


@pytest.fixture(autouse=True)
def models(monkeypatch):
    for model in map(loaded, (MINILM, MINILM_ONNX)):
        monkeypatch.setitem(embedder._in_use, model.files.fingerprint, model)


def written(first=0):
    return delivery([(Text(text, str(n), day(n)), None) for n, text in enumerate(WRITTEN, first)])


def test_a_search_by_meaning_needs_no_shared_word_and_goes_with_other_filters(location, monkeypatch):
    monkeypatch.setattr("tracker.archive.meanings._RUN", 4)
    with Archive(location, CONFIG) as archive:
        for first in (0, 0, 4):
            archive.store(written(first))
            assert ids(archive, about=ABOUT) == ["0", "2", "4", "6"][: 2 + first // 2]
        archive.store(Delivery(erasure=Erasure(None, ["4"])))
    with Archive(location) as archive:
        assert ids(archive, about=ABOUT, since=day(1)) == ["2", "6"]
        assert ids(archive, about=ABOUT, search="yet") == ["0"]
        first = archive.texts(TextsQuery(about=ABOUT, order="closest", limit=2))
        rest = archive.texts(TextsQuery(about=ABOUT, order="closest", cursor=first.cursor))
        assert ([text.id for text in first.texts + rest.texts], first.total, rest.cursor) == (["2", "6", "0"], 3, None)
        assert archive.topics(TrendsQuery(about=ABOUT, since=day(4))).topics == []


def test_meanings_go_with_their_texts_their_model_or_all_texts(tmp_path):
    path, (card, crash, *_) = tmp_path / "archive.sqlite", loaded().meanings(WRITTEN)
    with Archive(path, CONFIG) as archive:
        archive.store(written())
        assert card in bytes_of(tmp_path)
        archive.store(Delivery(erasure=Erasure(None, ["0"])))
        assert card not in bytes_of(tmp_path) and crash in bytes_of(tmp_path)
        archive.configure(TextConfig(sentence_model=MINILM_ONNX))
        archive.store(written(4))
        assert ids(archive, about=ABOUT) == ["4", "6"]
        archive.configure(TextConfig(sentence_model=MINILM_ONNX, examples="ids"))
        archive.store(written(8))
        assert loaded(MINILM_ONNX).meanings(WRITTEN)[1] not in bytes_of(tmp_path)


def test_without_a_sentence_model_the_search_says_so(archive):
    archive.store(written())
    with pytest.raises(UserError, match=r"text\.sentence_model"):
        ids(archive, about=ABOUT)
