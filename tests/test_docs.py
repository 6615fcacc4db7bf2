"""The README's examples run as written, and the manual's links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.broker import free_ports
from tracker.config import Config
from tracker.config.loading import setting_types
from tracker.files.decoder import Decoder

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def command(line):
    return [sys.executable, "-m", *shlex.split(line.removesuffix("&"))]


@pytest.fixture
def folder(tmp_path):
    subprocess.run(command(re.search(r"`(tracker simulate.*?)`", README)[1]), cwd=tmp_path, check=True)
    return tmp_path


def test_the_make_targets_exist():
    targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    named = {target for page in PAGES for target in re.findall(r"(?:^|`)make (\w+)", page.read_text(), re.MULTILINE)}
    assert {"demo", "test"} <= named <= set(targets)


def test_the_file_example(folder):
    summary = subprocess.check_output(command(blocks(README, "sh")[1].strip()), cwd=folder, text=True)
    assert "Biggest topics" in summary
    assert (folder / "out" / "report.html").exists()


def test_the_kafka_example(folder, broker):
    settings = broker.settings() | {"http.port": free_ports(1)[0]}
    environment = os.environ | {f"TRACKER_{key.upper().replace('.', '__')}": str(to) for key, to in settings.items()}
    with ExitStack() as started:
        for line in blocks(README, "sh")[2].splitlines():
            process = subprocess.Popen(command(line), cwd=folder, env=environment, stdout=subprocess.PIPE, text=True)
            started.enter_context(process)
            started.callback(process.terminate)
            if " send " in line:
                assert process.wait() == 0
        assert any("surged" in line for line in process.stdout)


def test_the_record_example():
    assert Decoder(Config().input).value(blocks(README, "json")[0].encode()).stream == "eu"


def test_the_python_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(blocks((ROOT / "docs" / "python.md").read_text(), "python")[0], {})
    assert "firmware" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_keys_exist(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    for key in re.findall(r"`((?:model|text|input|http|notify)\.[a-z_]+)[`=:]", text):
        assert key in setting_types() or key.endswith((".json", ".yaml"))
