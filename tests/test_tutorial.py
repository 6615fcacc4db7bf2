"""The tutorial's commands run as written, and give what it says."""

import csv
import json
import runpy
import shlex
import sys

from tests.cli.test_archive_commands import tracker
from tests.test_docs import ROOT, blocks


def test_the_tutorial_and_the_python_calls_on_its_files(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    printed, topic = {}, ""
    for line in "".join(blocks((ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8"), "sh")).splitlines():
        program, *arguments = shlex.split(line.replace("$TOPIC", topic))
        if program.startswith("TOPIC="):
            topic = str(json.loads(printed["topics"][0].splitlines()[0])["id"])
        elif program == "python":
            monkeypatch.setattr(sys, "argv", arguments[1:])
            monkeypatch.delitem(sys.modules, arguments[1], raising=False)
            runpy.run_module(arguments[1], run_name="__main__")
        else:
            result = tracker(*arguments)
            assert (program, result.exit_code) == ("tracker", 0), line
            printed.setdefault(arguments[0], []).append(result.stdout)

    def rows(command, index=0):
        return list(map(json.loads, printed[command][index].splitlines()))

    standouts = [each["data"]["standout"] for each in rows("events") if "standout" in each["data"]]
    assert {(each["field"], each["value"]) for each in standouts} == {("Version", "4.2.0")}
    with (tmp_path / "incident.csv").open(encoding="utf-8-sig", newline="") as file:
        tickets = list(csv.DictReader(file))
    assert len(tickets) > 30
    assert {each["topic_label"] for each in tickets} == {"Checkout outage"}
    assert [each["value"] for each in rows("breakdown") if each["stands_out"]] == ["4.2.0"]
    assert rows("watches", 1)[0]["texts"] > 30
    assert rows("events", 1)[0]["data"]["watch"] == "payments"
    assert "[Checkout outage]" in printed["digest"][0]

    for example in blocks((ROOT / "docs" / "python.md").read_text(encoding="utf-8"), "python")[1:]:
        exec(example, {})
    assert capsys.readouterr().out.count("value='4.2.0'") == 2
