"""The package as users get it, run outside the checkout. It borrows the dependencies that are installed here."""

import json
import os
import shutil
import subprocess
import sys
import venv
from importlib.metadata import distribution, distributions
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement

from tracker.api import warm_up

ROOT = Path(__file__).parent.parent
pytestmark = pytest.mark.xdist_group("install")

PAGES = [
    "Ada Example teaches machine learning as a professor at Northfield University.",
    "Professor Ada Example of Northfield University wrote a machine learning textbook.",
    "Jazz guitarist Ada Example plays a concert with the Harbour Quartet.",
    "The Harbour Quartet, with Ada Example on jazz guitar, has a new album.",
]


def run(*command, cwd):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PYTHONPATH", "TRACKER_"))
    }
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def pip(*arguments, cwd):
    run(sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps", "--no-index", "--no-build-isolation", cwd=cwd)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that a file which .gitignore hides is missed here too."""
    git = shutil.which("git") or pytest.skip("Installing from a git URL needs git: apt install git")
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "tracker", folder / "tracker", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--message", "All"]):
        run(git, *arguments, cwd=folder)
    return folder


def borrow_dependencies(packages):
    """Link only what the installed package asks for, so that a dependency which it forgot to declare is missing."""
    [ours] = distributions(path=[str(packages)])
    waiting, seen = [(ours, "")], set()
    while waiting:
        package, extra = waiting.pop()
        for needed in map(Requirement, package.requires or []):
            if (not needed.marker or needed.marker.evaluate({"extra": extra})) and needed not in seen:
                seen.add(needed)
                waiting += [(distribution(needed.name), each) for each in ("", *needed.extras)]
    for package in map(distribution, {needed.name for needed in seen}):
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (packages / name).exists():
                (packages / name).symlink_to(package.locate_file(name))


def install(repository, folder):
    """A new environment's `tracker` command."""
    venv.create(folder / "venv", symlinks=True)
    [packages] = (folder / "venv").glob("lib/*/site-packages")
    pip("wheel", repository, cwd=folder)
    [wheel] = folder.glob("*.whl")
    python = folder / "venv/bin/python"
    pip("install", "--ignore-installed", "--no-compile", "--target", packages, wheel, cwd=folder)
    borrow_dependencies(packages)
    assert run(python, "-c", "import tracker; print(tracker.__file__)", cwd=folder).startswith(str(packages))

    # The same source compiles to the same kernels, so the checkout's save the test a compile.
    warm_up()
    for cached in (ROOT / "tracker").rglob("*.nb[ci]"):
        (packages / cached.relative_to(ROOT)).parent.mkdir(exist_ok=True)
        shutil.copy(cached, packages / cached.relative_to(ROOT))
    return python, packages / "bin/tracker"


def test_a_git_url_installs_the_same_files_as_the_wheel(repository, tmp_path):
    # Building from git needs the build backend, so pip runs here and installs there.
    pip("install", "--no-compile", "--target", tmp_path / "packages", f"git+{repository.as_uri()}", cwd=tmp_path)
    pip("wheel", repository, cwd=tmp_path)
    [ours], [wheel] = distributions(path=[str(tmp_path / "packages")]), tmp_path.glob("*.whl")
    with ZipFile(wheel) as built:
        assert set(built.namelist()) <= set(map(str, ours.files))
    assert (tmp_path / "packages/bin/tracker").exists()


def test_the_installed_commands_work(repository, tmp_path):
    tracker = install(repository, tmp_path)

    run(*tracker, "simulate", "tickets", "--days", "5", "--out", "tickets.jsonl", cwd=tmp_path)
    assert "Zentrel" in run(*tracker, "replay", "tickets.jsonl", "--out", "out", cwd=tmp_path)
    assert "Zentrel" in (tmp_path / "out/report.html").read_text(encoding="utf-8")

    assert "Played" in run(*tracker, "demo", "--duration", "1", "--speed", "20", "--port", "0", cwd=tmp_path)

    documents = [{"name": "Ada Example", "id": str(number), "text": page} for number, page in enumerate(PAGES)]
    (tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, documents)))
    run(*tracker, "names", "pages.jsonl", "--out", "people.jsonl", "--k", "2", "--report", "people.html", cwd=tmp_path)
    clusters = json.loads((tmp_path / "people.jsonl").read_text())["clusters"]
    assert sorted(sorted(cluster["documents"]) for cluster in clusters) == [["0", "1"], ["2", "3"]]
    assert "Harbour" in (tmp_path / "people.html").read_text(encoding="utf-8")
