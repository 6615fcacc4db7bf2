import os

import pytest

pytest_plugins = ["tests.broker", "tests.postgres"]


@pytest.fixture(scope="session", autouse=True)
def state_home(tmp_path_factory):
    """Where daemons put their archives by default."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(folder := tmp_path_factory.mktemp("state")))
        patch.delenv("STATE_DIRECTORY", raising=False)
        yield folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has every tool, so a skip there means that a test silently stopped running."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"A skip fails under CI=true. {report.longrepr[2]}"
    return report
