import pytest

from tracker.config import load_config
from tracker.config.watches import WatchConfig
from tracker.errors import UserError

FILE = """
watches:
  acme: acme OR acmecorp
  refunds:
    examples: ["I want my money back, now", "Refund is missing"]
notify:
  routes:
    night: {webhook: "https://example.com/a", min_severity: high}
"""


def test_watches_and_routes_come_from_a_file_the_environment_and_flags(tmp_path):
    (path := tmp_path / "config.yaml").write_text(FILE)
    environment = {"TRACKER_NOTIFY__ROUTES__NIGHT__WEBHOOK": "https://example.com/b"}
    flags = {"watches.acme.every_hit": "yes", "watches.visa": "visa", "notify.routes.night.streams": "eu,us"}
    config = load_config(path, flags, environment)
    assert config.watches == {
        "acme": WatchConfig(search="acme OR acmecorp", every_hit=True),
        "refunds": WatchConfig(examples=("I want my money back, now", "Refund is missing")),
        "visa": "visa",
    }
    route = config.notify.routes["night"]
    assert (route.webhook.reveal(), route.streams, route.min_severity) == (
        "https://example.com/b",
        ("eu", "us"),
        "high",
    )
    assert load_config(base=config, environment={}) == config


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"watches.acme.serach": "acme"}, "Did you mean watches.acme.search"),
        ({"notify.routes.night.streams": "eu"}, "a route needs one"),
        ({"notify.routes.night.webhook": "hush-hush"}, "must be an http"),
        ({"notify.routes.night": "https://example.com/hush-hush"}, "is a section"),
        ({"http.token": "hush-hush-hush", "http.write_token": "hush-hush-hush"}, "must differ"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is_quoted(settings, message):
    with pytest.raises(UserError, match=message) as refusal:
        load_config(None, settings, {})
    assert "hush" not in str(refusal.value)
