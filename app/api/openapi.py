"""What the OpenAPI document says beyond what FastAPI reads off the routes: the errors, and the key."""

from functools import cache
from typing import Any

from fastapi import FastAPI

from app.api.guard import OPEN_PATHS
from app.api.problems import CODES, MEDIA_TYPE, Problem, ProblemError

DESCRIPTION = """The dimension of stock returns for every trading day. Low means stress: stocks are moving as one.

No request changes what is stored. Errors are RFC 9457 problem documents with a stable `code`."""


def install(app: FastAPI, needs_key: bool) -> None:
    generate = app.openapi
    app.openapi = cache(lambda: _completed(generate(), needs_key))  # type: ignore[method-assign]


def _completed(document: dict[str, Any], needs_key: bool) -> dict[str, Any]:
    schemas = document["components"]["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    schemas["Problem"] = Problem.model_json_schema()
    if needs_key:
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, methods in document["paths"].items():
        ((method, operation),) = methods.items()
        for parameter in operation.get("parameters", []):
            parameter["schema"] = _without_null(parameter["schema"])
        statuses = {400, 405, 500, 503}
        if path not in OPEN_PATHS:
            statuses |= {401, 404, 422}
            if method == "post":
                statuses.add(413)
            else:
                operation["responses"]["304"] = {"description": "The answer still has the ETag sent in If-None-Match."}
            if needs_key:
                operation["security"] = [{"key": []}]
        operation["responses"] |= {str(status): _error(status) for status in sorted(statuses)}
    return document


def _without_null(schema: dict[str, Any]) -> dict[str, Any]:
    """An optional parameter is left out, and is never null."""
    match schema:
        case {"anyOf": [given, {"type": "null"}], **rest}:
            return given | rest
    return schema


def _error(status: int) -> dict[str, Any]:
    meanings = {code: text for code, (own, text) in CODES.items() if own == status}
    examples = {code: {"value": ProblemError(code).problem.model_dump(exclude_none=True)} for code in meanings}
    return {
        "description": "\n".join(f"- `{code}`: {text}" for code, text in meanings.items()),
        "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}, "examples": examples}},
    }
