import json

import msgspec
import pytest

from tracker.config import load_config
from tracker.errors import UserError
from tracker.files.decoder import Decoder
from tracker.files.reader import Reader
from tracker.service.intake import SENT_FROM_FILE, Intake


def config(keep):
    return load_config(None, {"input.keep": keep}, {})


@pytest.mark.parametrize(
    ("value", "kept"),
    [(" 115.10 ", "115.10"), (7, "7"), (7.0, "7"), (True, "true"), (["a", 1], "a, 1"), ("x" * 999, "x" * 200)]
    + [(empty, None) for empty in ("", None, {"a": 1})],
)
def test_a_value_is_kept_as_a_string_by_the_quick_and_the_careful_path(value, kept):
    decoder, expected = Decoder(config("version").input), {"version": kept} if kept else {}
    for key in ("version", "Version"):
        record = {"text": "a", key: value}
        assert decoder.json(json.dumps(record)).fields == decoder.record(record).fields == expected


def test_a_column_with_any_name_is_kept_beside_guessed_ones(tmp_path):
    (tmp_path / "export.csv").write_text("Ticket ID,Description,App version\n1,The app crashes when I log in,115.10\n")
    with Reader(tmp_path / "export.csv", config("App version").input) as reader:
        assert [text.fields for batch in reader.batches() for text in batch.texts] == [{"App version": "115.10"}]


def test_the_daemon_keeps_what_it_names_of_a_sent_text():
    text = Decoder(config("app.os,plan").input).record({"text": "a", "app": {"os": "mac"}, "plan": "free"})
    record = type(
        "Record",
        (),
        {"value": msgspec.json.encode(text), "headers": [SENT_FROM_FILE], "topic": "", "partition": 0, "offset": 0},
    )
    assert [Intake(config(keep)).text(record).fields for keep in ("app.os", ())] == [{"app.os": "mac"}, None]


def test_the_text_itself_is_not_kept_unmasked():
    with pytest.raises(UserError, match="is the text"):
        config("text")
