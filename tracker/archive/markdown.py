"""The digest as Markdown."""

import re
from collections.abc import Callable

from tracker.archive.messages import Digest, TopicTrend
from tracker.records import Event

Link = Callable[[str, int], str]  # a topic's address, from its stream and id

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]|(?<=\w):(?=//)|(?<=www)\.|@(?=\w)", re.IGNORECASE)
_UNSAFE = re.compile("[\\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_MINUTE = "%Y-%m-%d %H:%MZ"


def digest_markdown(digest: Digest, link: Link | None = None) -> str:
    def named(topic: int, label: str) -> str:
        return f"[{_text(label)}](<{link(digest.stream, topic)}>)" if link and topic else f"**{_text(label)}**"

    def topic_line(topic: TopicTrend) -> str:
        before = (
            ""
            if topic.trend == "new"
            else f", {'up' if topic.trend == 'growing' else 'down'} from {topic.texts_before:,}"
        )
        counts = f"{_texts(topic.texts)}{before}"
        return f"- {named(topic.id, topic.label)} (topic {topic.id}): {counts}.{_quoted(topic.headline)}"

    def alarm_line(event: Event) -> str:
        data = event.data
        when = f"{event.time:{_MINUTE}}" if event.time else f"At text {data.position:,}"
        what = f"topic {data.topic} {event.kind}" if event.is_about_topic else event.kind.replace(".", " ")
        standout = f" {_text(str(data.standout))}." if data.standout else ""
        return f"- {when}, {data.severity}: {named(data.topic, data.label)} ({what}).{standout}{_quoted(data.headline)}"

    timed = digest.since and digest.until
    period = f"{digest.since:{_MINUTE}} to {digest.until:{_MINUTE}}" if timed else "the latest texts"
    parts = [
        f"# Digest of {_text(digest.stream)}: {period}",
        f"{_texts(digest.texts)}, against {digest.texts_before:,} in the period before.",
    ]
    for heading, topics in (("New", digest.new), ("Growing", digest.growing), ("Fading", digest.fading)):
        parts += [f"## {heading}", "\n".join(map(topic_line, topics)) or "Nothing."]
    if digest.alarms:
        parts += ["## Alarms", "\n".join(map(alarm_line, digest.alarms))]
    return "\n\n".join(parts) + "\n"


def _texts(count: int) -> str:
    return f"{count:,} text{'s' * (count != 1)}"


def _quoted(headline: str | None) -> str:
    return f" “{_text(headline)}”" if headline else ""


def _text(written: str) -> str:
    """Users' words make no markup, link or mention."""
    return _MARKUP.sub(r"\\\g<0>", _UNSAFE.sub(" ", written).strip())
