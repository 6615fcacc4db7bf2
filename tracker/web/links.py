"""Addresses within the dashboard."""

from urllib.parse import urlencode

from tracker.records import Event


def event_link(dashboard: str, event: Event) -> str:
    if not event.data.watch:
        return topic_link(dashboard, event.data.stream, event.data.topic)
    return f"{dashboard.rstrip('/')}/#{urlencode({'stream': event.data.stream, 'watch': event.data.watch})}"


def topic_link(dashboard: str, stream: str, topic: int) -> str:
    return f"{dashboard.rstrip('/')}/#{urlencode({'stream': stream, 'topic': topic})}"
