"""Addresses within the dashboard."""

from urllib.parse import urlencode


def topic_link(dashboard: str, stream: str, topic: int) -> str:
    return f"{dashboard.rstrip('/')}/#{urlencode({'stream': stream, 'topic': topic})}"
