"""A model's columns: what another version may add or lack, and what must never reach compiled code."""

import logging
from itertools import islice

import numpy as np
import pytest
from msgspec.structs import replace

from tracker.api import Tracker
from tracker.config import Config
from tracker.evaluation.tickets import tickets
from tracker.storage.checkpoint import Checkpoint, CheckpointError
from tracker.text.versions import changed_libraries

TEXTS = [each.text for each in islice(tickets(3), 900)]


@pytest.fixture(scope="module")
def saved():
    tracker = Tracker({"model.starting_set": 100, "model.window": 100})
    tracker.feed(TEXTS[:700])
    return Checkpoint.from_bytes(tracker.checkpoint().to_bytes())


def opened(saved, changes):
    """None takes a column out."""
    columns = {name: values for name, values in (saved.streams["default"] | changes).items() if values is not None}
    return Tracker.from_checkpoint(replace(saved, streams={"default": columns}), Config())


@pytest.mark.parametrize("cut", [0, 50, 700])
def test_a_resumed_run_equals_an_unbroken_one(cut, tmp_path):
    texts = [replace(text, stream="ab"[number % 7 == 0]) for number, text in enumerate(TEXTS)]
    unbroken = Tracker({"model.starting_set": 100, "model.window": 100})
    unbroken.feed(texts[:cut])
    unbroken.save(tmp_path / "model")
    resumed = Tracker.load(tmp_path / "model")
    assert resumed.feed(texts[cut:]) == unbroken.feed(texts[cut:])
    assert resumed.checkpoint().to_bytes() == unbroken.checkpoint().to_bytes()


def test_a_missing_column_has_its_default_and_an_unknown_one_is_ignored(saved):
    tracker = opened(saved, {"norms.affinity": None, "topics.told": None, "topics.colour": np.ones(3)})
    columns = tracker.streams["default"].columns()
    assert columns["norms.affinity"] == 0.5 and (columns["topics.told"] == -1).all() and "topics.colour" not in columns
    assert tracker.topics() == opened(saved, {}).topics()


def test_a_column_may_have_had_another_width(saved):
    wider = {name: saved.streams["default"][name].astype(np.int64) for name in ("cells.index", "texts.status")}
    assert opened(saved, wider).digest() == opened(saved, {}).digest()


@pytest.mark.parametrize(
    "name",
    [
        "cells.index",
        "profiles.terms.index",
        "topics.leading.index",
        "topics.told",
        "spellings.form_bytes",
        "spellings.length",
        "texts.topic",
        "texts.length",
        "texts.neighbours",
        "texts.status",
        "standings.theme",
        "standings.state",
        "topics.id",
        "topics.examples",
        "topics.indexed",
        "profiles.length",
        "profiles.arrived",
        "window.read",
        "window.oldest",
        "window.phase",
        "examples.json",
    ],
)
@pytest.mark.parametrize("value", [-100, 10**6])
def test_a_number_out_of_range_is_refused(saved, name, value):
    values = saved.streams["default"][name].astype(np.int64)
    values[0] = value
    with pytest.raises(CheckpointError, match=r"stream 'default' is inconsistent.*earlier copy"):
        opened(saved, {name: values})


def test_any_column_of_the_wrong_length_is_refused(saved):
    for name, values in saved.streams["default"].items():
        with pytest.raises(CheckpointError):
            opened(saved, {name: np.concatenate([values, np.ones((1, *values.shape[1:]), values.dtype)])})


def test_without_any_one_column_a_model_goes_on_or_is_refused(saved):
    refused = []
    for name in saved.streams["default"]:
        try:
            tracker = opened(saved, {name: None})
        except CheckpointError:
            refused.append(name)
        else:
            assert len(tracker.feed(TEXTS[700:720]).assignments) >= 20, name
    assert "cells.index" in refused and len(refused) < len(saved.streams["default"]) / 3


def test_an_upgrade_of_a_library_is_named_and_stops_nothing(saved, caplog):
    opened(saved, {})
    opened(replace(saved, analyzer="1 en stemmed words"), {})
    assert not caplog.records
    earlier = saved.analyzer.replace("PyStemmer ", "PyStemmer 0.").replace("stop-lists ", "stop-lists 0")
    assert opened(replace(saved, analyzer=earlier), {}).topics()
    (record,) = caplog.records
    assert record.levelno == logging.WARNING and "PyStemmer 0." in record.message and "icu4py" not in record.message
    assert "unknown" not in saved.analyzer and len(changed_libraries(earlier, saved.analyzer)) == 2
