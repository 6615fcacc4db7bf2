import sys
from contextlib import chdir

import msgspec
import pytest

from tests.broker import wait_until
from tests.deployment import as_published, ticket_texts
from tests.sentence_models import MINILM, copy_of, loaded, rewrite
from tracker.api import Tracker
from tracker.archive.remote import Remote
from tracker.commands import AddWatch, Receipt
from tracker.config import load_config
from tracker.errors import UserError
from tracker.records import Text, Update
from tracker.sentences import embedder
from tracker.service.daemon.kafka_source import KafkaSource
from tracker.service.intake import AnalyzedIntake
from tracker.service.preparing import Preparer
from tracker.service.workers.analyze import run_analyze_worker

SETTINGS = {"text.sentence_model": MINILM, "model.starting_set": 60}


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setitem(embedder._in_use, loaded().files.fingerprint, loaded())
    return loaded()


def test_without_the_extra_the_error_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "tracker.sentences.files", None)
    with pytest.raises(UserError, match=r'pip install "\.\[meaning\]"'):
        Tracker(SETTINGS).feed("a text")


def test_batches_and_a_save_change_nothing(model, tmp_path):
    texts, whole, parts = ticket_texts(150), Tracker(SETTINGS), Tracker(SETTINGS)
    expected = whole.feed(texts)
    embedder.forget_meanings()
    assignments = [each for text in texts[:80] for each in parts.feed(text).assignments]
    parts.save(tmp_path / "model")
    parts = Tracker.load(tmp_path / "model")
    assert assignments + parts.feed(texts[80:]).assignments == expected.assignments
    assert parts.digest() == whole.digest()


def test_a_saved_model_knows_its_sentence_model_by_its_files(model, tmp_path, monkeypatch):
    folder, saved = copy_of(MINILM, tmp_path / "copy"), tmp_path / "saved"
    with chdir(tmp_path):
        tracker = Tracker({"text.sentence_model": "copy"})
    tracker.feed("my card hasn't come")
    tracker.save(saved)
    assert Tracker.load(saved, {"text.sentence_model": MINILM}).weigh("where is my card").status
    with pytest.raises(UserError, match=r"made with text\.sentence_model=.*copy .*, not with words alone"):
        Tracker.load(saved, {"text.sentence_model": None})

    rewrite(folder / "1_Pooling/config.json", '{"pooling_mode": "cls"}')
    with pytest.raises(UserError, match=f"fingerprint {model.files.fingerprint}.*not with"):
        Tracker.load(saved).feed("where is my card")
    with pytest.raises(UserError, match=f"not with text.sentence_model={folder}"):
        Tracker({"text.sentence_model": MINILM}).reconfigure(tracker.config)

    monkeypatch.setitem(sys.modules, "tracker.sentences.files", None)
    Tracker.load(saved, {"text.examples": "ids"}).save(saved)  # which needs neither the model nor the extra


def test_a_watch_goes_by_meaning_and_a_saved_one_needs_no_model(model, tmp_path, monkeypatch):
    tracker = Tracker(SETTINGS | {"watches": {"late": {"examples": ["late Mastercard shipment"]}}})
    tracker.watch("food", examples=["baking"])
    written = ["my card has not come yet", "a cake recipe", "a late goal wins the match", "when does the card arrive"]
    tracker.feed(written)
    tracker.save(tmp_path / "saved")
    texts = [
        Text(text, stream="new", meaning=meaning)
        for text, meaning in zip(written, model.meanings(written), strict=True)
    ]
    monkeypatch.setitem(sys.modules, "tracker.sentences.files", None)
    tracker = Tracker.load(tmp_path / "saved")
    tracker.feed(texts)
    found = [(watch.stream, watch.name, watch.texts, watch.last_position) for watch in tracker.watches()]
    assert found == [("default", "late", 2, 4), ("default", "food", 1, 2), ("new", "late", 2, 4)]


def test_beside_a_sentence_model_records_may_bring_its_vectors(model):
    texts = [Text("printer jam", meaning=b"\1" * 384), Text("printer jam")]
    Tracker(SETTINGS | {"input.vector_length": 384}).feed_decoded(texts)
    assert [text.meaning for text in texts] == [b"\1" * 384, *model.meanings(["printer jam"])]
    with pytest.raises(UserError, match="gives 384 numbers"):
        Tracker(SETTINGS | {"input.vector_length": 768}).feed("printer jam")


def test_a_workers_meaning_counts_only_from_the_same_source():
    def version(length, **settings):
        return Preparer(load_config(None, {"input.vector_length": length, "text": settings}, {})).version

    def meaning_read(worker, meaning=b"\1" * 384):
        value = msgspec.json.encode({"analyzer": worker, "text": Text("a", meaning=meaning)})
        return AnalyzedIntake(version(3)).text(msgspec.defstruct("Record", ["value"])(value)).meaning

    assert meaning_read(version(3)) == meaning_read(version(3, stemming=False)) == b"\1" * 384
    assert meaning_read(version(4)) is meaning_read(version(3), b"short") is None


def test_workers_embed_and_a_restore_runs_no_model(model, deployment, monkeypatch):
    deployment.settings |= SETTINGS
    texts, reference = ticket_texts(150), Tracker(deployment.config())
    watch = AddWatch("like the last", examples=[texts[-1].text], every_hit=True)
    steps = reference.feed(texts[:100]), reference.apply(watch), reference.feed(texts[100:])
    assert "watch.hit" in [event.kind for event in steps[-1].events]
    whole = Update([each for step in steps for each in step.events], steps[0].assignments + steps[2].assignments)
    with monkeypatch.context() as patch:
        patch.setattr(KafkaSource, "save", lambda _: None)  # as in a crash, the journal stays
        deployment.send(texts[:100])
        with deployment.running() as daemon:
            deployment.catch_up()
            Remote(f"http://127.0.0.1:{daemon.port}").post("commands", watch, Receipt)
    deployment.send(texts[100:])
    with deployment.running(main=run_analyze_worker):
        deployment.catch_up(group=f"{deployment.settings['kafka.group_id']}-analyze-worker")
    with monkeypatch.context() as patch:
        patch.setattr(model, "meanings", None)
        with deployment.running({"kafka.analyzed": True}) as daemon:
            wait_until(lambda: daemon.metric("tracker_records_total") == 50)
            assert daemon.metric("tracker_divergences_total") == 0
    wait_until(lambda: deployment.published() == as_published(whole), 5)
    with pytest.raises(UserError, match="not with words alone"), deployment.running({"text.sentence_model": None}):
        pass
