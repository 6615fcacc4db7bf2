"""The engine's output in the records that people and programs read."""

import math
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import repeat
from typing import Any, get_args

import numpy as np

from tracker.compiled import Array
from tracker.records import (
    EVENT_PREFIX,
    Assignment,
    Event,
    EventData,
    EventKind,
    Evidence,
    Example,
    Lifetime,
    Rates,
    Severity,
    Status,
    Topic,
    event_source,
)
from tracker.topics.model.tables import NONE
from tracker.topics.reporting import output
from tracker.topics.rules.fitting import MIXED_TOPICS

_STATUSES = np.array(get_args(Status), object)
_TYPES = [EVENT_PREFIX + kind for kind in get_args(EventKind)]
_SEVERITIES = (None, *get_args(Severity))
_LABEL_KEYWORDS = 3
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PLACES = np.arange(MIXED_TOPICS)

FindExample = Callable[[int], Example]


def assignments(stream: str, ids: list[str], placements: Array) -> list[Assignment]:
    topics = [None if topic == NONE else topic for topic in placements["topics"][:, 0].tolist()]
    weights = [{} if topic is None else {topic: 1.0} for topic in topics]
    if len(mixed := (placements["count"] > 1).nonzero()[0]):
        held = placements["count"][mixed, None] > _PLACES
        parts = (placements[name][mixed][held].tolist() for name in ("topics", "shares"))
        for row, topic, share in zip(mixed[held.nonzero()[0]].tolist(), *parts, strict=True):
            weights[row][topic] = share
    statuses, distances = _STATUSES[placements["status"]].tolist(), placements["distance"].tolist()
    return list(map(Assignment, ids, repeat(stream), statuses, topics, weights, distances))


def events(stream: str, notices: Array, find_example: FindExample) -> list[Event]:
    source = event_source(stream)
    return [
        Event(
            specversion="1.0",
            id=f"{notice['topic']}-{notice['number']}",
            source=source,
            type=_TYPES[notice["kind"]],
            time=as_time(notice["time"]),
            data=EventData(
                stream=stream,
                topic=notice["topic"],
                position=notice["position"],
                support=notice["support"],
                severity=_SEVERITIES[notice["severity"]],
                **(description := _description(notice, find_example)),
                headline=headline_of(description["examples"]),
                **_particulars(notice),
            ),
        )
        for notice in _rows(notices)
    ]


def topics(stream: str, notices: Array, live: list[bool], shares: list[float], find: FindExample) -> list[Topic]:
    return [
        Topic(
            stream=stream,
            id=notice["topic"],
            state="live" if is_live else "retired",
            share=round(share, 6),
            lifetime=_lifetime(notice),
            **_description(notice, find),
        )
        for notice, is_live, share in zip(_rows(notices), live, shares, strict=True)
    ]


def keywords_of(notices: Array) -> list[list[str]]:
    return list(map(_lines, _keywords(notices["wording"])))


def label_of(keywords: list[str]) -> str:
    return ", ".join(keywords[:_LABEL_KEYWORDS])


def headline_of(examples: list[Example]) -> str | None:
    """The examples come best first."""
    return examples[0].text if examples else None


def as_time(seconds: float) -> datetime | None:
    return None if math.isnan(seconds) else _EPOCH + timedelta(seconds=seconds)


def _rows(notices: Array) -> list[dict[str, Any]]:
    names = notices.dtype.names or ()
    notices["figures"] = notices["figures"].round(6)
    columns = [_keywords(notices[name]) if name.endswith("wording") else notices[name].tolist() for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _keywords(wordings: Array) -> list[bytes]:
    letters, width = wordings["letters"].tobytes(), wordings["letters"].shape[1]
    return [letters[i * width : i * width + length] for i, length in enumerate(wordings["length"].tolist())]


def _lines(wording: bytes) -> list[str]:
    """The keywords, less those that differ from an earlier one only in spaces and signs: add-ons and add ons."""
    keywords = wording.decode().split("\n")[:-1]
    bare = wording.lower().translate(None, b" -#").split(b"\n")
    return [keyword for i, keyword in enumerate(keywords) if bare.index(bare[i]) == i]


def _description(notice: dict[str, Any], find_example: FindExample) -> dict[str, Any]:
    keywords = _lines(notice["wording"])
    ranked = sorted(zip(notice["example_scores"], notice["examples"], strict=True), reverse=True)
    examples = (find_example(position) for _, position in ranked if position)
    distinct = {example.text or example.id: example for example in examples}
    return {
        "theme": None if notice["theme"] == NONE else notice["theme"],
        "label": label_of(keywords if notice["label_wording"] == notice["wording"] else _lines(notice["label_wording"]))
        or f"Topic {notice['topic']}",
        "keywords": keywords,
        "examples": list({example.id: example for example in distinct.values()}.values()),
    }


def _lifetime(notice: dict[str, Any]) -> Lifetime:
    times = as_time(notice["first_time"]), as_time(notice["last_time"])
    return Lifetime(notice["texts"], notice["first_position"], notice["last_position"], *times)


def _particulars(notice: dict[str, Any]) -> dict[str, Any]:
    kind, figures = notice["kind"], notice["figures"]
    if kind == output.EMERGED and notice["initial"]:
        return {"initial": True}
    other = None if notice["other"] == NONE else notice["other"]
    if kind == output.EMERGED:
        return {"initial": False, "evidence": Evidence(*figures), "parent": other}
    if kind == output.REVIVED:
        return {}
    if kind == output.GROUPED:
        return {} if notice["theme"] == NONE else {"theme_label": label_of(_lines(notice["other_wording"]))}
    if kind == output.SURGED:
        return {"rate": Rates(*figures[:2])}
    if kind == output.CHANGED:
        return {"earlier_keywords": _lines(notice["other_wording"])}
    return {"into": other} if kind == output.MERGED else {"lifetime": _lifetime(notice)}
