"""Errors, as RFC 9457 problem documents."""

import logging
from datetime import date
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from app.queries.lookup import NoValueError
from app.storage.database import DatabaseError
from app.storage.universes import UnknownUniverseError

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
CODES = {  # code -> status, meaning
    "foreign_host": (400, "The service has no API key, and the Host header is not a loopback name."),
    "bad_request": (400, "The request is malformed."),
    "unauthorized": (401, "The API key is missing or wrong."),
    "market_closed": (404, "The market did not trade on that date, or the files have too few new prices for it."),
    "pending": (404, "The value is still to come."),
    "insufficient_data": (404, "There are too few usable prices for a value."),
    "out_of_range": (404, "The date lies outside the universe's history."),
    "unknown_universe": (404, "There is no universe of that name."),
    "not_found": (404, "There is no such route."),
    "method_not_allowed": (405, "The route does not take that method."),
    "too_large": (413, "The request's body is over the limit."),
    "insufficient_coverage": (422, "Too much of the portfolio has no usable prices."),
    "invalid_parameter": (422, "A parameter cannot be read, or the route does not take it."),
    "unknown_series": (422, "There is no stored series of that name."),
    "internal_error": (500, "A fault in marketdim; the server's log has the details."),
    "database_unavailable": (503, "The database cannot be read at present."),
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable: branch on this.", json_schema_extra={"enum": list(CODES)})
    detail: str = Field(description="For people; the wording may change.")
    previous_trading_day: date | None = Field(None, description="With `market_closed`.")


class ProblemError(Exception):
    def __init__(self, code: str, detail: str | None = None, previous_trading_day: date | None = None) -> None:
        status, meaning = CODES[code]
        self.problem = Problem(
            title=HTTPStatus(status).phrase,
            status=status,
            code=code,
            detail=detail or meaning,
            previous_trading_day=previous_trading_day,
        )

    def response(self) -> Response:
        status = self.problem.status
        return Response(self.problem.model_dump_json(exclude_none=True), status, _HEADERS.get(status), MEDIA_TYPE)


def install(app: FastAPI) -> None:
    async def answer(request: Request, error: Exception) -> Response:
        response = _as_problem(error).response()
        if isinstance(error, HTTPException) and error.status_code == 405:
            response.headers["Allow"] = "POST" if error.headers == {"Allow": "POST"} else "GET, HEAD"
        return response

    known = ProblemError, NoValueError, RequestValidationError, HTTPException, UnknownUniverseError, DatabaseError
    for kind in (*known, Exception):
        app.add_exception_handler(kind, answer)


def _as_problem(error: Exception) -> ProblemError:
    match error:
        case ProblemError():
            return error
        case NoValueError():
            return ProblemError(error.code, str(error), error.previous_trading_day)
        case RequestValidationError():
            faults = (f"{each['loc'][1]}: {each['msg'].removeprefix('Value error, ')}." for each in error.errors())
            return ProblemError("invalid_parameter", " ".join(faults))
        case HTTPException():
            return ProblemError({404: "not_found", 405: "method_not_allowed"}.get(error.status_code, "bad_request"))
        case UnknownUniverseError():
            return ProblemError("unknown_universe", str(error))
        case DatabaseError():
            log.warning("%s", error)  # it names files and hosts, which are not the client's business
            return ProblemError("database_unavailable")
    return ProblemError("internal_error")
