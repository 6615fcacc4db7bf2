import msgspec
import numpy as np
import pytest

from tracker.config.model import ModelConfig
from tracker.config.text import TextConfig
from tracker.files.checkpoint import Checkpoint, CheckpointError

ROW = np.dtype([("flag", "?"), ("id", "u8"), ("words", [("weight", "f4"), ("name", "S5")], (2, 3))], align=True)


@pytest.fixture
def checkpoint():
    rows = np.zeros(4, ROW)
    rows["id"] = [1, 2, 3, 2**63]
    arrays = {
        "0/rows": rows,
        "none": np.zeros((0, 3), ROW),
        "scalar": np.array(2.5),
        "strided": np.arange(12).reshape(3, 4).T,
        "names": np.array(["eu", "日本"]),
    }
    return Checkpoint(ModelConfig(window="1d"), TextConfig(language=("en", "fi")), "1", arrays, {"records": 7})


def test_everything_comes_back_writable_and_aligned(checkpoint, tmp_path):
    checkpoint.save(tmp_path / "model")
    loaded = Checkpoint.load(tmp_path / "model")
    assert msgspec.structs.replace(loaded, arrays={}) == msgspec.structs.replace(checkpoint, arrays={})
    for name, array in checkpoint.arrays.items():
        np.testing.assert_array_equal(loaded.arrays[name], array, strict=True)
        assert loaded.arrays[name].flags.writeable and loaded.arrays[name].flags.aligned
    assert loaded.arrays["0/rows"].dtype.isalignedstruct


def test_any_cut_is_called_truncated(checkpoint):
    data = checkpoint.to_bytes()
    for length in range(len(data)):
        with pytest.raises(CheckpointError, match="truncated"):
            Checkpoint.from_bytes(data[:length])


def test_any_changed_byte_is_refused_with_a_way_out(checkpoint):
    data = checkpoint.to_bytes()
    for at in range(len(data)):
        with pytest.raises(CheckpointError, match="start a new model"):
            Checkpoint.from_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])


def test_a_newer_format_is_named(checkpoint):
    data = checkpoint.to_bytes()
    with pytest.raises(CheckpointError, match=r"format 2, from a newer version.*Upgrade"):
        Checkpoint.from_bytes(data[:8] + b"\x02" + data[9:])


def test_other_text_settings_are_named(checkpoint):
    checkpoint.require_same_words(TextConfig(), "1")
    with pytest.raises(CheckpointError, match=r"text\.language was .*'fi'.*, not 'de'"):
        checkpoint.require_same_words(TextConfig(language="de"), "1 de")
    with pytest.raises(CheckpointError, match="analyser 1, and this is 2"):
        checkpoint.require_same_words(msgspec.structs.replace(checkpoint.text, ignore=("login",)), "2")


def test_a_failed_save_leaves_the_old_file_and_nothing_else(checkpoint, tmp_path):
    checkpoint.save(tmp_path / "model")
    with pytest.raises(TypeError, match="no Python objects"):
        msgspec.structs.replace(checkpoint, arrays={"objects": np.array([{}])}).save(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert Checkpoint.load(tmp_path / "model").extras == {"records": 7}
