from base64 import b64encode

import pytest

from tests.web.support import ask, served
from tracker.config import load_config
from tracker.errors import UserError
from tracker.web import server as server_module
from tracker.web.guard import OPEN_PATHS, Guard

TOKEN = "a-token-for-tests"
GUARDED = ["/", "/api/streams", "/api/openapi.json", "/api/events/live", "/nothing", "/metrics/"]


@pytest.fixture
def beyond_loopback(monkeypatch):
    """The guard acts as on a public address, though the test's server listens on loopback alone."""
    monkeypatch.setattr(server_module, "Guard", lambda app, config, _, commands: Guard(app, config, False, commands))


def basic(password):
    return {"Authorization": "Basic " + b64encode(f"anyone:{password}".encode()).decode()}


def test_on_loopback_only_its_own_names_are_answered():
    with served(allowed_hosts="Topics.example") as server:
        for host in ["localhost", "LOCALHOST:80", "127.0.0.1:8080", "[::1]", "[::1]:8080", "topics.example:443"]:
            assert ask(server, "/", {"Host": host}).status == 200, host
        for host in ["other.example", "localhost.example", "127.0.0.1.example:8080", ""]:
            for path in ["/", "/api/streams", "/metrics"]:
                answer = ask(server, path, {"Host": host})
                assert answer.status == 403, host
                assert "http.allowed_hosts" in answer.json["error"]


def test_beyond_loopback_without_a_token_only_the_probes_are_open(beyond_loopback):
    with served() as server:
        assert {ask(server, path, {"Host": "pod.example"}).status for path in OPEN_PATHS} == {200}
        for headers in [{}, {"Authorization": "Bearer "}, basic("")]:
            assert {ask(server, path, headers).status for path in GUARDED} == {403}


@pytest.mark.parametrize("public", [False, True])
def test_a_token_guards_all_but_the_probes(public, request):
    if public:
        request.getfixturevalue("beyond_loopback")
    with served(token=TOKEN) as server:
        assert {ask(server, path).status for path in OPEN_PATHS} == {200}
        wrong = [{}, basic("wrong"), basic(TOKEN[:-1]), {"Authorization": "Bearer é"}, {"Authorization": "Basic a"}]
        for headers in wrong:
            assert {ask(server, path, headers).status for path in GUARDED} == {401}
        assert ask(server, "/").headers["www-authenticate"].startswith("Basic")
        for headers in [basic(TOKEN), {"Authorization": f"Bearer {TOKEN}"}]:
            assert ask(server, "/api/streams", headers).status == 200
            assert TOKEN.encode() not in ask(server, "/", headers).body


def test_a_short_token_is_refused_without_being_shown():
    with pytest.raises(UserError, match=r"http\.token") as refusal:
        load_config(None, {"http.token": "hunter2"}, {})
    assert "hunter2" not in str(refusal.value)
