import pytest

from tests.web.support import ask, served
from tracker.config.http import HttpConfig
from tracker.errors import UserError
from tracker.web.health import Health
from tracker.web.metrics import WorkerMetrics
from tracker.web.server import serve_probes


def test_readiness_follows_the_state():
    expected = {"starting": (503, 503), "standby": (200, 503), "active": (200, 200), "broker_lost": (503, 503)}
    with served() as server:
        for state, statuses in expected.items():
            server.health.state = state
            assert (ask(server, "/readyz").status, ask(server, "/readyz?active").status) == statuses
            assert ask(server, "/livez").status == 200


def test_liveness_fails_when_the_beats_stop():
    with served(stall_after="0s") as server:
        assert ask(server, "/livez").status == 200
        server.health.beat()
        assert ask(server, "/livez").status == 503
        assert ask(server, "/api/status").json["state"] == "stalled"


def test_a_worker_serves_probes_and_metrics_alone():
    with serve_probes(HttpConfig(port=0), "notify", WorkerMetrics(Health("active"))) as server:
        assert [ask(server, path).status for path in ["/livez", "/readyz", "/metrics", "/"]] == [200, 200, 200, 404]


def test_each_worker_has_its_own_default_port():
    assert [HttpConfig().port_of(name) for name in ["analyze-worker", "names-worker", "notify"]] == [8081, 8082, 8083]


def test_a_port_in_use_is_explained_and_free_after_closing():
    with (
        served() as first,
        pytest.raises(UserError, match=rf"{first.port}.*in use.*http\.port=0"),
        served(port=first.port),
    ):
        pass
    with served(port=first.port) as second:
        assert ask(second, "/livez").status == 200
