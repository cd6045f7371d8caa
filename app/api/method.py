"""The method as answers give it, with the type of each option for the OpenAPI document."""

from typing import Annotated, Any

from pydantic import WithJsonSchema

from marketdim.method import ESTIMATOR_OPTIONS, Method

_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number"}
_KINDS = {"kind": str} | {name: parameter.kind for name, (parameter, _) in ESTIMATOR_OPTIONS.items()}
_PROPERTIES = {
    name: {"type": [_JSON_TYPES[_KINDS.get(name, type(default))], *["null"] * (default is None)]}
    for name, default in Method().options().items()
}

MethodOptions = Annotated[
    dict[str, Any], WithJsonSchema({"title": "Method", "type": "object", "properties": _PROPERTIES})
]
