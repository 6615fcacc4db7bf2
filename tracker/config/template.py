"""The text of config.yaml: every key with its default and one line on it. `make generated` writes it."""

import json
from functools import reduce
from operator import getitem

from tracker.config.loading import Config, description, setting_types, to_plain

HEADER = """\
# Every setting, with its default. Use this file with --config, or set one key with --set model.window=1d
# or TRACKER_MODEL__WINDOW=1d. A flag beats the environment, which beats the file."""


def template() -> str:
    defaults = to_plain(Config())
    lines = [HEADER]
    opened: list[str] = []
    for key, kind in setting_types().items():
        *sections, name = key.split(".")
        for depth, section in enumerate(sections):
            if opened[: depth + 1] != sections[: depth + 1]:
                lines.append(f"{'  ' * depth or chr(10)}{section}:")
        opened = sections
        indent = "  " * len(sections)
        value = json.dumps(reduce(getitem, key.split("."), defaults))
        lines += [f"{indent}# {description(kind)}", f"{indent}{name}: {value}"]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(template(), end="")
