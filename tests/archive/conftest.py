import pytest

from tracker.archive.store import Archive
from tracker.config.text import TextConfig


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    return tmp_path / "archive.sqlite" if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def archive(location):
    with Archive(location, TextConfig()) as archive:
        yield archive
