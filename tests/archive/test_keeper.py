import pytest

from tests.archive.support import delivery, ids, numbered
from tests.broker import wait_until
from tracker.archive import keeper as module
from tracker.archive.keeper import Keeper
from tracker.archive.messages import ArchiveUnavailableError
from tracker.config import load_config
from tracker.records import Text


@pytest.fixture(autouse=True)
def hurry(monkeypatch, tmp_path):
    monkeypatch.setattr(module, "_RETRY_SECONDS", 0)
    monkeypatch.setattr(module, "_PRUNE_SECONDS", 0.02)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.delenv("STATE_DIRECTORY", raising=False)


def keeper(**settings):
    return Keeper(load_config(None, {f"archive.{key}": value for key, value in settings.items()}, {}), name="a/b")


def test_the_default_file_is_private_and_stays_within_its_size(tmp_path):
    with keeper(max_megabytes=1) as kept:
        for start in range(0, 6000, 1000):
            kept.archive().store(
                delivery([(Text(f"a text of number {n} " * 8, str(n)), 1) for n in range(start, start + 1000)])
            )
            wait_until(lambda: kept.archive().streams()["default"] < 2200)
        assert ids(kept.archive())[-1] == "5999"
    (file,) = tmp_path.glob("topic-tracker/*.sqlite")
    assert (file.stat().st_mode & 0o077, file.parent.stat().st_mode & 0o077) == (0, 0)
    assert file.stat().st_size < 2e6  # with a delivery on top, and pages of 16 kB


def test_a_place_that_cannot_be_written_is_a_warning(tmp_path, caplog):
    (tmp_path / "topic-tracker").touch()
    with keeper() as kept:
        with pytest.raises(ArchiveUnavailableError):
            kept.archive()
        (tmp_path / "topic-tracker").unlink()
        wait_until(lambda: not kept.failure)
    assert caplog.text.count("Tracking goes on") == 1
    with keeper(enabled=False) as kept, pytest.raises(ArchiveUnavailableError, match="keeps no texts"):
        kept.archive()


def test_a_server_that_was_down_is_used_again(postgres, postgres_url):
    with keeper(url=postgres_url.replace("tracker@", "tracker:hunter2@")) as kept:
        kept.archive().store(delivery(numbered(1)))
        postgres.stop()
        try:
            with pytest.raises(ArchiveUnavailableError) as failure:
                kept.archive().store(delivery(numbered(1, first=2)))
        finally:
            postgres.start()
        assert "hunter2" not in str(failure.value)
        kept.archive().store(delivery(numbered(1, 1)))
        assert ids(kept.archive()) == ["1", "2"]
