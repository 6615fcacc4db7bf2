import stat

import pytest

from tracker.errors import UserError
from tracker.files.atomic import replacing


def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "model").touch(0o600)
    with replacing(path) as file:
        file.write(b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", 0o600)


def test_a_missing_folder_is_reported_under_the_files_own_name(tmp_path):
    with pytest.raises(UserError, match="missing/model: No such file"), replacing(tmp_path / "missing" / "model"):
        pass
