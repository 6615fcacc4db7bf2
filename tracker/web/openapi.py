"""The API's OpenAPI description."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, get_args

import msgspec

from tracker.web.answers import Problem
from tracker.web.endpoints import Endpoint


def describe(endpoints: Sequence[Endpoint]) -> dict[str, Any]:
    types: set[type] = {
        Problem,
        *(kind for each in endpoints for kind in _choices(each.query)),
        *(kind for each in endpoints if not isinstance(each.answer, tuple) for kind in _choices(each.answer)),
    }
    ordered = sorted(types, key=lambda kind: kind.__name__)
    _, schemas = msgspec.json.schema_components(ordered, ref_template="#/components/schemas/{name}")
    paths = {each.path: {each.method.lower(): _operation(each, schemas)} for each in endpoints}
    for each in endpoints:
        if each.method == "GET":
            schemas.pop(each.query.__name__, None)
    return {
        "openapi": "3.1.0",
        "info": {"title": "topic-tracker", "version": version("topic-tracker")},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}, {}],
    }


def _operation(endpoint: Endpoint, schemas: dict[str, Any]) -> dict[str, Any]:
    answer = endpoint.answer
    content = {kind: {"schema": {"type": "string"}} for kind in answer} if isinstance(answer, tuple) else _json(answer)
    operation: dict[str, Any] = {
        "operationId": endpoint.path.removeprefix("/api/").replace("/{", "_by_").replace("/", "_").rstrip("}"),
        "summary": endpoint.summary,
        "responses": {
            "200": {"description": endpoint.summary, "content": content},
            "default": {"description": "A refusal, with its reason", "content": _json(Problem)},
        },
    }
    if endpoint.method == "POST":
        return operation | {"requestBody": {"required": True, "content": _json(endpoint.query)}}
    parameters = []
    for name, schema in schemas[endpoint.query.__name__]["properties"].items():
        in_path = f"{{{name}}}" in endpoint.path
        parameters.append({"name": name, "in": "path" if in_path else "query", "required": in_path, "schema": schema})
    return operation | {"parameters": parameters}


def _choices(kind: Any) -> tuple[type, ...]:
    return get_args(kind) or (kind,)


def _json(kind: Any) -> dict[str, Any]:
    choices = [{"$ref": f"#/components/schemas/{each.__name__}"} for each in _choices(kind)]
    return {"application/json": {"schema": {"oneOf": choices} if get_args(kind) else choices[0]}}
