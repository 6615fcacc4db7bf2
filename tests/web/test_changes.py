import json

import pytest

from tests.web.support import TOKEN, ask, fed, served
from tests.web.test_guard import basic, beyond_loopback  # noqa: F401
from tracker.commands import Receipt

WRITE_TOKEN = "a-token-for-changes"
WATCH = {"command": "add-watch", "name": "refunds", "search": "refund*"}


def serving(**settings):
    tracker, _ = fed()
    return served(tracker, submit=lambda command: Receipt(tracker.apply(command).events), **settings)


def post(server, command=WATCH, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return ask(server, "/api/commands", {"content-type": "application/json"} | named, json.dumps(command))


def test_on_loopback_commands_need_no_token_and_bad_ones_are_explained():
    with serving() as server:
        assert ask(server, "/api/status").json["changes"] == "open"
        assert [event["type"] for event in post(server).json["events"]] == ["tracker.watch.added"]
        assert [watch["name"] for watch in ask(server, "/api/watches").json["watches"]] == ["refunds"]
        for command, status in [
            ({"command": "mute", "topic": 9999}, 404),
            ({"command": "mute"}, 400),
            ({"command": "mute", "topic": 1, "strem": "eu"}, 400),
            ({"command": "explode"}, 400),
            ({"command": "erase"}, 400),
            ([], 400),
        ]:
            assert post(server, command).status == status, command


def test_no_other_site_can_change_anything():
    with serving() as server:
        for headers in [
            {"origin": "https://other.example"},
            {"origin": "null"},
            {"origin": "http://127.0.0.1:1"},
            {"sec_fetch_site": "same-site"},
            {"host": "other.example", "origin": "http://other.example"},
        ]:
            assert post(server, **headers).status == 403, headers
        assert post(server, content_type="text/plain").status == 415
        assert ask(server, "/api/commands?command=mute&topic=1").status == 405
        assert ask(server, "/api/watches").json["watches"] == []
        assert post(server, origin=f"http://127.0.0.1:{server.port}", sec_fetch_site="same-origin").status == 200


@pytest.mark.parametrize(
    ("settings", "headers"),
    [
        ({"token": TOKEN}, {"authorization": f"Bearer {TOKEN}"}),
        ({"allowed_hosts": "a.example"}, {}),
        ({}, {"via": "x"}),
    ],
)
def test_a_dashboard_that_is_shared_stays_read_only(settings, headers):
    with serving(**settings) as server:
        answer = post(server, **headers)
        assert (answer.status, answer.json["changes"]) == (403, "off")


@pytest.mark.usefixtures("beyond_loopback")
def test_beyond_loopback_only_the_write_token_as_a_bearer_changes_anything():
    with serving() as server:
        assert post(server).status == 403
    with serving(token=TOKEN, write_token=WRITE_TOKEN) as server:
        for authorization in ["", f"Bearer {TOKEN}", basic(WRITE_TOKEN)["Authorization"]]:
            answer = post(server, authorization=authorization)
            assert (answer.status, answer.json["changes"]) == (403, "token")
        assert post(server, authorization=f"Bearer {WRITE_TOKEN}").status == 200
        assert ask(server, "/api/status", {"Authorization": f"Bearer {WRITE_TOKEN}"}).json["changes"] == "token"


def test_a_process_without_a_loop_takes_no_commands():
    with served(write_token=WRITE_TOKEN) as server:
        assert post(server, authorization=f"Bearer {WRITE_TOKEN}").json["changes"] == "off"


def test_without_the_token_a_browser_gets_the_empty_page_and_its_script_no_dialog():
    with serving(token=TOKEN) as server:
        page = ask(server, "/")
        assert (page.status, page.body) == (401, ask(server, "/", basic(TOKEN)).body)
        assert ask(server, "/api/status", {"X-Requested-With": "page"}).headers["www-authenticate"] == "Bearer"
