"""What is posted, in either format."""

from functools import partial

import msgspec

from tracker.archive.messages import Digest
from tracker.records import Event, event_source
from tracker.service.notify.slack import slack_digest, slack_message
from tracker.web.links import event_link, topic_link


def event_body(event: Event, encoded: bytes, format: str, dashboard: str) -> bytes:
    link = event_link(dashboard, event) if dashboard else None
    if format == "slack":
        return msgspec.json.encode(slack_message(event, link))
    # From the bytes, so that fields which a newer daemon adds get through.
    attributes: dict[str, object] = dict(msgspec.json.decode(encoded, type=dict[str, msgspec.Raw]))
    return msgspec.json.encode(attributes | ({"link": link} if link else {}))


def digest_body(digest: Digest, due: int, format: str, dashboard: str) -> bytes:
    if format == "slack":
        return msgspec.json.encode(slack_digest(digest, partial(topic_link, dashboard) if dashboard else None))
    attributes = {"specversion": "1.0", "id": f"digest-{due}", "source": event_source(digest.stream)}
    return msgspec.json.encode(attributes | {"type": "tracker.digest", "data": digest})
