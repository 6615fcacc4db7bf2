import subprocess
import sys
from itertools import islice

import pandas as pd
import polars as pl
import pytest

from tracker import Tracker, UserError
from tracker.evaluation.tickets import tickets

ROWS = [
    {"id": each.text.id, "timestamp": each.text.timestamp, "text": each.text.text, "version": n % 2 or None}
    for n, each in enumerate(islice(tickets(), 1200))
]
ROWS[700]["text"] = None


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_goes_in_and_frames_come_out(library):
    tracker, frame = Tracker({"input.keep": ["version"]}), library.DataFrame(ROWS)
    update = tracker.feed(frame.set_index("id") if library is pd else frame)
    texts, topics = tracker.texts_frame(), tracker.topics_frame()
    assert type(texts) is type(topics) is library.DataFrame
    assert len(update.assignments) > len(texts) == len(ROWS)
    assert (list(texts["id"]), list(texts["timestamp"])) == (
        [row["id"] for row in ROWS],
        [row["timestamp"] for row in ROWS],
    )
    assert str(texts["topic"].dtype) == "Int64"

    biggest = tracker.topics()[0]
    assert (topics["topic"][0], topics["label"][0]) == (biggest.id, biggest.label)
    assert {"theme", "theme_label", "headline"} <= set(topics.columns)
    assert (
        len(tracker.texts_frame(topic=topics["topic"][0])) == topics["texts"][0] == (texts["topic"] == biggest.id).sum()
    )
    assert len(tracker.texts_frame(where={"version": 1})) == len(ROWS) // 2
    assert tracker.archive.digest()._repr_markdown_().startswith("# Digest")

    tracker.rename(biggest.id, "Our own name")
    tracker.erase(ids=[ROWS[0]["id"]])
    assert (tracker.topics_frame()["label"][0], tracker.texts_frame()["id"][0]) == ("Our own name", ROWS[1]["id"])


def test_other_input_is_kept_only_if_asked():
    texts = [row["text"] for row in ROWS[:300]]
    tracker, keeping = Tracker(), Tracker(archive=True)
    for each in (tracker, keeping):
        each.feed(texts)
    with pytest.warns(UserWarning, match="finish"):
        keeping.texts_frame()
    assert tracker.finish() == keeping.finish()
    with pytest.raises(UserError, match="archive=True"):
        tracker.texts_frame()
    assert list(keeping.texts_frame("polars")["id"]) == [str(number) for number in range(1, 301)]
    assert set(tracker.topics_frame()["label"]) == set(keeping.topics_frame()["label"])
    with pytest.raises(UserError, match="no text in the field"):
        tracker.feed(pd.DataFrame({"body": texts}))


def test_no_frame_library_or_database_is_loaded_until_it_is_used():
    check = "import sys; from tracker import Tracker; assert not {'pandas', 'polars', 'sqlalchemy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
