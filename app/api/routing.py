"""How a request's parameters reach its route."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from app.api.problems import ProblemError


class StrictRoute(APIRoute):
    """Refuses unknown query parameters under /v1 and /report: ignoring a mistyped one would answer another question.

    These routes take only single values, the request and the service, and return a response. That spares them
    FastAPI's general solver, which inspects every annotation on every request and takes longer than the answer.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        if not self.path.startswith(("/v1/", "/report")):
            return super().get_route_handler()
        takes = self.dependant
        fields = {field.alias: field for field in (*takes.path_params, *takes.query_params)}
        names = [field.alias for field in takes.query_params]
        defaults = {field.name: field.default for field in takes.query_params}

        async def handle(request: Request) -> Response:
            given = {name: text for name, text in request.query_params.items() if name != "_"}  # gets past caches
            if unknown := [name for name in given if name not in names]:
                detail = f"Unknown parameter {unknown[0][:40]!r}. This route takes: {', '.join(names)}."
                raise ProblemError("invalid_parameter", detail)
            values, faults = dict(defaults), []
            for name, text in (request.path_params | given).items():
                values[fields[name].name], errors = fields[name].validate(text, loc=("query", name))
                faults += errors
            if faults:
                raise RequestValidationError(faults)
            if takes.request_param_name:
                values[takes.request_param_name] = request
            return await self.endpoint(service=request.app.state.service, **values)

        return handle


def new_router(tag: str, prefix: str = "") -> APIRouter:
    return APIRouter(
        prefix=prefix, tags=[tag], route_class=StrictRoute, generate_unique_id_function=lambda route: route.name
    )
