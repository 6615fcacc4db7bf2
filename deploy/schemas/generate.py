"""Write the JSON Schemas and the AsyncAPI description from the types: `python -m deploy.schemas.generate`."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import yaml

from tracker.config import Config
from tracker.names.messages import NameRequest, NameResult
from tracker.records import EVENT_KINDS, Assignment, Event, Text, event_type

FOLDER = Path(__file__).parent


class Channel(NamedTuple):
    name: str
    payload: type
    action: str  # the tracker's side
    key: str


CHANNELS = {
    "texts": Channel("text", Text, "receive", "Anything; the stream if kafka.keyed_by_stream is set."),
    "assignments": Channel("assignment", Assignment, "send", "The text's id."),
    "events": Channel("event", Event, "send", "The stream."),
    "name_requests": Channel("name-request", NameRequest, "receive", "The request's id."),
    "name_results": Channel("name-result", NameResult, "send", "The request's id."),
}
ADDED_BY_KIND = {
    "emerged": ["severity", "initial"],
    "surged": ["severity", "rate"],
    "changed": ["earlier_keywords"],
    "merged": ["into"],
    "retired": ["lifetime"],
    "revived": ["severity"],
    "grouped": ["theme"],
    "muted": ["muted"],
    "unmerged": ["parent", "earlier_topic"],
    "watch.added": ["watch"],
    "watch.removed": ["watch"],
    "watch.surged": ["watch", "severity", "rate"],
    "watch.hit": ["watch", "severity"],
}
DEAD_LETTER_HEADERS = {
    "tracker.reason": "Why the record was set aside.",
    "tracker.topic": "The topic that it came from.",
    "tracker.partition": "Its partition there.",
    "tracker.offset": "Its offset there.",
    "tracker.timestamp": "Its time there, in epoch milliseconds.",
    "tracker.truncated": "Only if it was too big to copy whole: its size in bytes.",
}


def components(types: list[type], prefix: str) -> dict[str, Any]:
    """The types' schemas by name, with the rules that the types themselves can't state."""
    _, schemas = msgspec.json.schema_components(types, ref_template=prefix + "{name}")
    if text := schemas.get("Text"):
        del text["properties"]["selected"], text["properties"]["fields"], text["properties"]["meaning"]
        text["properties"]["vector"] = {"description": "The text's own vector, read if input.vector_length is set."}
        text["properties"]["id"] = {"type": ["string", "integer"]}
        text["properties"]["timestamp"] = {
            "description": "RFC 3339, another common spelling, or epoch seconds or milliseconds.",
            "type": ["string", "number", "null"],
        }
        text["properties"]["html"] = {"description": "Read as its visible text.", "type": "string"}
        text["anyOf"] = [{"required": [name]} for name in (*text.pop("required"), "html")]
    if event := schemas.get("Event"):
        event["properties"]["type"] = {"enum": list(map(event_type, EVENT_KINDS))}
        event["allOf"] = [
            {
                "if": {"properties": {"type": {"const": event_type(kind)}}},
                "then": {"properties": {"data": {"required": added}}},
            }
            for kind, added in ADDED_BY_KIND.items()
        ]
    return schemas


def json_schema(payload: type) -> dict[str, Any]:
    schemas = components([payload], "#/$defs/")
    root = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schemas.pop(payload.__name__)
    return root | ({"$defs": schemas} if schemas else {})


def asyncapi() -> dict[str, Any]:
    messages: dict[str, Any] = {
        topic: {
            "contentType": "application/cloudevents+json" if channel.payload is Event else "application/json",
            "payload": {"$ref": f"#/components/schemas/{channel.payload.__name__}"},
            "bindings": {"kafka": {"key": {"type": "string", "description": channel.key}}},
        }
        for topic, channel in CHANNELS.items()
    }
    content_type = {"content-type": {"const": messages["events"]["contentType"]}}
    messages["events"]["headers"] = {"type": "object", "properties": content_type, "required": list(content_type)}
    headers = {name: {"type": "string", "description": meaning} for name, meaning in DEAD_LETTER_HEADERS.items()}
    messages["dead_letters"] = {
        "summary": "A record that could not be used, with its own key, value and headers.",
        "contentType": "application/octet-stream",
        "headers": {"type": "object", "properties": headers, "required": list(headers)[:-1]},
    }
    kafka = Config().kafka
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "topic-tracker",
            "version": version("topic-tracker"),
            "description": "The Kafka topics, by their default names. Subscribe with isolation.level=read_committed.",
        },
        "servers": {"kafka": {"host": kafka.bootstrap_servers, "protocol": "kafka"}},
        "channels": {
            topic: {"address": getattr(kafka.topics, topic), "messages": {"record": message}}
            for topic, message in messages.items()
        },
        "operations": {
            topic: {
                "action": CHANNELS[topic].action if topic in CHANNELS else "send",
                "channel": {"$ref": f"#/channels/{topic}"},
            }
            for topic in messages
        },
        "components": {"schemas": components([each.payload for each in CHANNELS.values()], "#/components/schemas/")},
    }


def generated_files() -> dict[str, str]:
    files = {f"{each.name}.json": json.dumps(json_schema(each.payload), indent=2) + "\n" for each in CHANNELS.values()}
    notice = "# Written by generate.py.\n"
    return files | {
        "asyncapi.yaml": notice + yaml.safe_dump(asyncapi(), sort_keys=False, default_flow_style=None, width=120)
    }


if __name__ == "__main__":
    for file_name, content in generated_files().items():
        (FOLDER / file_name).write_text(content, encoding="utf-8")
