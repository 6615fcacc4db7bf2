from pathlib import Path

import pytest

from tracker import UserError
from tracker.config import Config, load_config
from tracker.config.loading import description, setting_types, to_plain
from tracker.config.template import template

SHIPPED = Path(__file__).parents[2] / "config.yaml"


def from_file(tmp_path, content, **options):
    (tmp_path / "config.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config(tmp_path / "config.yaml", **{"environment": {}} | options)


def test_the_shipped_file_shows_every_default():
    assert SHIPPED.read_text(encoding="utf-8") == template(), "run: make generated"
    assert load_config(SHIPPED, environment={}) == Config()
    assert all(map(description, setting_types().values()))


def test_a_flag_beats_the_environment_which_beats_the_file(tmp_path):
    model = from_file(
        tmp_path,
        "model: {window: 100, starting_set: 100, min_support: 4}",
        environment={"TRACKER_MODEL__WINDOW": "200", "TRACKER_MODEL__STARTING_SET": "200", "TRACKER_PORT": "x"},
        overrides={"model.window": "1d"},
    ).model
    assert (model.window, model.starting_set, model.min_support, model.quantile) == ("1d", 200, 4, 0.75)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(tmp_path, encoding):
    config = from_file(
        tmp_path, "text:\r\n  language: no\r\n  ignore: [Zürich, on, 007]\r\nmodel:\r\n".encode(encoding)
    )
    assert (config.text.language, config.text.ignore) == ("no", ("Zürich", "on", "007"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("model: {windw: 5}", r"Unknown setting model\.windw\. Did you mean model\.window\?"),
        ("modle: {window: 50}", r"Did you mean model\.window\?"),
        ("window: 50", r"Did you mean model\.window\?"),
        ("model: 50", "model is a section"),
        ("model: {window: 3x}", r"model\.window: .*'3x' is not a duration"),
        ("model: {window: 2}", r"model\.window: must be from 10"),
        ("model: {quantile: 75}", r"model\.quantile: .*< 1"),
        ("model: {weighting: bm25}", r"model\.weighting: .*tfidf or raw"),
        ("model: {window: 50}\nmodel: {quantile: 0.5}", "line 2: .*model is given twice"),
        ("model:\n\twindow: 5", "line 2: not valid YAML"),
        ("kafka: {client: fast}", r"as in kafka\.client\.NAME"),
        ("kafka: {bootstrap_servers: 'broker:90920'}", "port up to 65535"),
        ("kafka: {partitions: 99999999999}", r"kafka\.partitions: .*<= 100000"),
        ("kafka: {session_timeout: 52w}", "from 1s to 1d"),
        pytest.param(f"model: {{window: {'9' * 5000}}}", r"model\.window", id="endless number"),
        ("- a", "must hold sections"),
        ("text: {ignore: [Zürich]}".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        from_file(tmp_path, content)


def test_a_secret_comes_from_a_file_and_is_never_shown(tmp_path):
    (tmp_path / "token").write_text("correct horse battery\n")
    config = load_config(overrides={"http.token": f"file:{tmp_path / 'token'}"}, environment={})
    assert config.http.token.reveal() == "correct horse battery"
    assert "horse" not in repr(config) + str(to_plain(config))


@pytest.mark.parametrize("written", ["*{}", "!{}", "!a{}!b", "!secret {}", "[{}]", "{{{}}}"])
def test_a_secret_that_yaml_reads_as_something_else_is_refused_and_not_shown(tmp_path, written):
    token = written.format("correct-horse-battery")
    with pytest.raises(UserError, match="quote") as raised:
        from_file(tmp_path, f"http:\n  token: {token}\n")
    assert "horse" not in str(raised.value)
    assert from_file(tmp_path, f"http:\n  token: '{token}'\n").http.token.reveal() == token


def test_a_null_section_is_empty(tmp_path):
    assert from_file(tmp_path, "kafka: {client: null}\nmodel: ~") == Config()
