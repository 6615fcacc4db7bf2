from tests.web.support import ask, fed, served
from tracker.config import load_config
from tracker.web.page import write_report


def test_stricter_example_settings_reach_the_old_events_too(tmp_path):
    tracker, update = fed()
    quoted = next(event for event in update.events if event.is_alarm).data.examples[0].text.encode()

    def shown(server):
        write_report(tracker, tmp_path / "report.html")
        pages = [ask(server, path).body for path in ["/api/overview", "/api/events?limit=1000"]]
        return [quoted in page for page in [*pages, (tmp_path / "report.html").read_bytes()]]

    with served(tracker) as server:
        assert shown(server) == [True] * 3
        tracker.reconfigure(load_config(None, {"text.examples": "ids"}, {}))
        assert shown(server) == [False] * 3
