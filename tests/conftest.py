import os

import pytest

pytest_plugins = ["tests.broker", "tests.postgres"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has every tool, so a skip there means that a test silently stopped running."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"A skip fails under CI=true. {report.longrepr[2]}"
    return report
