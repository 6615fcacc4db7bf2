"""A topic event as a Slack message. Users' words go only where Slack reads no markup."""

from html import escape
from typing import Any

from tracker.archive.markdown import Link
from tracker.archive.messages import Digest
from tracker.records import Event

# Slack's limits on a header and on any other text.
_HEADER_LENGTH, _TEXT_LENGTH = 150, 3000
_EXAMPLES = 3
_HEADINGS = {"emerged": "New topic", "surged": "Surge", "revived": "Topic is back"}
_WATCH_HEADINGS = {"watch.surged": "Surge on the watch", "watch.hit": "Watch"}


def slack_message(event: Event, link: str | None) -> dict[str, Any]:
    data = event.data
    heading = _HEADINGS.get(event.kind, f"Topic {event.kind}")
    if data.watch:
        heading = f"{_WATCH_HEADINGS[event.kind]} {data.watch}"
    title = f"{heading}: {data.name or data.headline or data.label}"
    facts = _facts(event)
    header = _plain(title, _HEADER_LENGTH)
    blocks: list[dict[str, Any]] = [
        {"type": "header", "text": header},
        {"type": "section", "text": _plain(facts if data.watch else f"{facts}\nKeywords: {', '.join(data.keywords)}")},
    ]
    in_header = (
        data.headline if header == _plain(title) and not data.name else None
    )  # one that was cut is quoted in full
    for example in [each for each in data.examples if not each.text or each.text != in_header][:_EXAMPLES]:
        shown = f"“{example.text}”" if example.text else f"Text {example.id}"
        blocks.append({"type": "context", "elements": [_plain(shown)]})
    if link:
        blocks.append({"type": "section", "text": _link(link, f"Open the {'watch' if data.watch else 'topic'}")})
    return _message(f"{title} ({facts})", blocks)


def slack_digest(digest: Digest, link: Link | None) -> dict[str, Any]:
    title = f"Digest of {digest.stream}" + (f", up to {digest.until:%Y-%m-%d %H:%M %Z}" if digest.until else "")
    total = f"{digest.texts:,} texts, against {digest.texts_before:,} in the period before."
    blocks: list[dict[str, Any]] = [
        {"type": "header", "text": _plain(title, _HEADER_LENGTH)},
        {"type": "section", "text": _plain(total)},
    ]
    for heading, topics in (("New", digest.new), ("Growing", digest.growing), ("Fading", digest.fading)):
        if topics:
            blocks.append({"type": "header", "text": _plain(heading)})
        for topic in topics:
            before = "" if topic.trend == "new" else f", against {topic.texts_before:,}"
            quoted = f"\n“{topic.headline}”" if topic.headline else ""
            blocks.append({"type": "section", "text": _plain(f"{topic.label}: {topic.texts:,} texts{before}{quoted}")})
            if link:
                blocks.append({"type": "context", "elements": [_link(link(digest.stream, topic.id), "Open the topic")]})
    return _message(f"{title}: {total}", blocks)


def _link(address: str, words: str) -> dict[str, Any]:
    return {"type": "mrkdwn", "text": f"<{escape(address, quote=False)}|{words}>", "verbatim": True}


def _message(summary: str, blocks: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "text": _inert(summary, _TEXT_LENGTH),
        "blocks": blocks,
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _facts(event: Event) -> str:
    data = event.data
    facts = [
        data.headline and not (data.name or data.watch) and data.label,
        event.kind != "watch.hit" and f"{data.support:,} texts",
        data.standout and str(data.standout),
        data.rate and f"{data.rate.observed:.1%} of the feed, usually {data.rate.expected:.1%}",
        data.severity and f"{data.severity} severity",
        data.parent is not None and f"split off topic {data.parent}",
        data.into is not None and f"merged into topic {data.into}",
        event.kind == "grouped" and (f"now in the theme {data.theme_label}" if data.theme_label else "in no theme now"),
        f"topic {data.topic} of stream {data.stream}" if event.is_about_topic else f"stream {data.stream}",
        event.time and f"{event.time:%Y-%m-%d %H:%M %Z}",
    ]
    return " · ".join(fact for fact in facts if fact)


def _plain(text: str, limit: int = _TEXT_LENGTH) -> dict[str, Any]:
    return {"type": "plain_text", "text": _inert(text, limit), "emoji": False}


def _inert(text: str, limit: int) -> str:
    """Escape as Slack asks. An invisible joiner after each @ serves the other chats that take this format."""
    for length in range(min(len(text), limit), 0, -1):
        shown = text if length == len(text) else text[: length - 1] + "…"
        escaped = escape(shown, quote=False).replace("@", "@\u2060")
        if len(escaped.encode("utf-16-le")) <= 2 * limit:
            return escaped
    return ""
