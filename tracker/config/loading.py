"""Fill the settings from flags, the environment, a file and the defaults, in that order of precedence."""

import difflib
import os
import re
from collections.abc import Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import yaml
from msgspec import inspect

from tracker.config.archive import ArchiveConfig
from tracker.config.http import HttpConfig
from tracker.config.input import InputConfig
from tracker.config.kafka import KafkaConfig
from tracker.config.model import ModelConfig
from tracker.config.names import NamesConfig
from tracker.config.notify import NotifyConfig
from tracker.config.text import TextConfig
from tracker.config.values import Section, Written, doc
from tracker.config.watches import WatchConfig
from tracker.errors import UserError

ENVIRONMENT_PREFIX = "TRACKER_"
_NOTHING = ("", "null", "~", None)

SomeSection = TypeVar("SomeSection", bound=Section)


class Config(Section, frozen=True):
    kafka: KafkaConfig = KafkaConfig()
    http: HttpConfig = HttpConfig()
    input: InputConfig = InputConfig()
    text: TextConfig = TextConfig()
    model: ModelConfig = ModelConfig()
    archive: ArchiveConfig = ArchiveConfig()
    notify: NotifyConfig = NotifyConfig()
    names: NamesConfig = NamesConfig()
    watches: Annotated[
        dict[str, str | WatchConfig], doc("Named searches with counts and alarms of their own, as NAME: WORDS.")
    ] = msgspec.field(default_factory=dict)


def load_config(
    path: Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    environment: Mapping[str, str] = os.environ,
    base: Config | None = None,
) -> Config:
    """`overrides` maps dotted keys to values, or to values as typed on a command line. `base` replaces the defaults."""
    from_environment = {
        name.removeprefix(ENVIRONMENT_PREFIX).lower().replace("__", "."): value
        for name, value in environment.items()
        if name.startswith(ENVIRONMENT_PREFIX) and "__" in name
    }
    tree: dict[str, Any] = msgspec.to_builtins(base, enc_hook=lambda value: value.written) if base else {}
    for source in (_read(path) if path else {}, from_environment, overrides or {}):
        for key, value in _flatten(source):
            *sections, name = key.split(".")
            reduce(_subsection, sections, tree)[name] = value
    return from_plain(tree, Config)


def _subsection(node: dict[str, Any], name: str) -> Any:
    if isinstance(node.setdefault(name, {}), str):  # a watch in its short form
        node[name] = {"search": node[name]}
    return node[name]


def to_plain(section: Section) -> Any:
    """A section as dicts, lists and scalars, with its secrets starred."""
    return msgspec.to_builtins(section, enc_hook=str)


def from_plain(tree: Any, section: type[SomeSection]) -> SomeSection:
    try:
        return msgspec.convert(tree, section, strict=False, dec_hook=_parsed)
    except msgspec.ValidationError as error:
        reason, _, where = str(error).partition(" - at `$.")
        key = where.rstrip("`")
        if key in (keys := setting_types()):
            raise UserError(f"Bad value for {key}: {reason}. {description(keys[key])}") from None
        name, _, rest = reason.partition(": ")
        if f"{key}.{name}" in keys:
            key, reason = f"{key}.{name}", rest
        raise UserError(f"Bad value for {key}: {reason}") from None


def from_saved(tree: Mapping[str, Any], section: type[SomeSection]) -> SomeSection:
    """A section that another version may have written. Settings that this one lacks are left out."""
    return from_plain({key: value for key, value in tree.items() if key in section.__struct_fields__}, section)


def _parsed(kind: type[Written], value: Any) -> Written:
    if not isinstance(value, str | int | float):
        raise ValueError("expected one value; in a file, put it in quotes")
    return kind.parse(str(value))


def setting_types(section: inspect.Type | None = None, prefix: str = "") -> dict[str, inspect.Type]:
    """Every dotted key, in order."""
    section = _bare(section or inspect.type_info(Config))
    assert isinstance(section, inspect.StructType)
    keys: dict[str, inspect.Type] = {}
    for field in section.fields:
        if isinstance(_bare(field.type), inspect.StructType):
            keys |= setting_types(field.type, f"{prefix}{field.name}.")
        else:
            keys[prefix + field.name] = field.type
    return keys


def description(kind: inspect.Type) -> str:
    return str((getattr(kind, "extra_json_schema", None) or {}).get("description", ""))


def _bare(kind: inspect.Type) -> inspect.Type:
    return kind.type if isinstance(kind, inspect.Metadata) else kind


class _Loader(yaml.BaseLoader):
    """Every scalar stays a string until its key's type is known: `language: no` is Norwegian."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        # `!word` would be dropped without a sign, and with it a token that starts so.
        if getattr(event := self.peek_event(), "tag", None):  # type: ignore[no-untyped-call]
            raise yaml.MarkedYAMLError(problem="found a tag", problem_mark=event.start_mark)
        return super().compose_node(parent, index)


def _read(path: Path) -> Mapping[str, Any]:
    try:
        tree = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise UserError(f"Can't read the config file {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        # The error's own message quotes the line, which may hold a secret. So may the name of an alias or a tag.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = re.sub(r"^but |(?:(?<=alias)|(?<=handle)) .*", "", error.problem or "")
        raise UserError(
            f"{path}, line {line}: not valid YAML: {problem}. Indent with plain spaces, not tabs or no-break spaces, "
            "put one after each colon, and quote a value that starts with a symbol."
        ) from None
    except yaml.YAMLError:
        raise UserError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    if tree and not isinstance(tree, dict):
        raise UserError(f"{path} must hold sections and keys, such as `model: {{window: 600}}`")
    return tree or {}


def _flatten(
    tree: Mapping[str, Any], prefix: str = "", keys: Mapping[str, inspect.Type] | None = None
) -> Iterator[tuple[str, Any]]:
    outer = keys or setting_types()
    for name, value in tree.items():
        key = f"{prefix}{name}"
        keys = outer if _is_short(key, value, outer) else {**outer, **_named_section(key, outer)}
        kind, parent = (_bare(keys[each]) if each in keys else None for each in (key, key.rpartition(".")[0]))
        if isinstance(kind, inspect.DictType) or any(known.startswith(f"{key}.") for known in keys):
            if isinstance(value, Mapping):
                yield from _flatten(value, f"{key}.", keys)
            elif value not in _NOTHING:
                example = f"{key}.NAME" if kind else _nearest(key, keys)
                raise UserError(f"{key} is a section, not a value. Set a key in it, as in {example}.")
        elif kind:
            yield key, _typed(value, kind)
        elif isinstance(parent, inspect.DictType):
            yield key, value
        elif isinstance(value, Mapping) and value:
            yield from _flatten(value, f"{key}.", keys)
        else:
            raise UserError(f"Unknown setting {key}. Did you mean {_nearest(key, keys)}?")


def _named_section(key: str, keys: Mapping[str, inspect.Type]) -> dict[str, inspect.Type]:
    """The settings of the section that the key lies in, if the user names that, as with `notify.routes.NAME`."""
    for known, kind in keys.items():
        if key.startswith(f"{known}.") and isinstance(table := _bare(kind), inspect.DictType):
            name = key.removeprefix(f"{known}.").partition(".")[0]
            for choice in getattr(table.value_type, "types", [table.value_type]):
                if isinstance(choice, inspect.StructType):
                    return setting_types(choice, f"{known}.{name}.")
    return {}


def _is_short(key: str, value: Any, keys: Mapping[str, inspect.Type]) -> bool:
    """Whether it gives a named section as one string."""
    parent = keys.get(key.rpartition(".")[0])
    return isinstance(value, str) and isinstance(
        getattr(parent and _bare(parent), "value_type", None), inspect.UnionType
    )


def _nearest(key: str, keys: Mapping[str, object]) -> str:
    def likeness(known: str) -> float:
        pairs = (key, known), (key.rpartition(".")[2], known.rpartition(".")[2])
        return sum(difflib.SequenceMatcher(None, *pair).ratio() for pair in pairs) + known.startswith(f"{key}.")

    return max(keys, key=likeness)


def _typed(value: Any, kind: inspect.Type) -> Any:
    """Settle what a string means where its key's type leaves a choice: nothing, a number or a list."""
    if isinstance(value, Written):
        return value.written
    if not isinstance(value, str):
        return value
    choices = {type(choice) for choice in getattr(kind, "types", [kind])}
    if inspect.NoneType in choices and value in _NOTHING:
        return None
    if inspect.BoolType in choices:
        return yaml.SafeLoader.bool_values.get(value.lower(), value)
    if inspect.IntType in choices and re.fullmatch(r"-?\d{1,18}", value):
        return int(value)
    if inspect.VarTupleType in choices and (inspect.StrType not in choices or "," in value or value.startswith("[")):
        return [item for part in value.strip("[]").split(",") if (item := part.strip(" \"'"))]
    return value
