"""Posting an alert's JSON to the webhook."""

import asyncio
import logging
from typing import Any

from app.alerts.receivers import Setback


def post(url: str, payload: dict[str, Any], timeout: float) -> Setback | None:
    status = asyncio.run(_status(url, payload, timeout))
    return None if status < 300 else Setback.of_status(status)


async def _status(url: str, payload: dict[str, Any], timeout: float) -> int:
    """Without waiting for the body. The client's own timeout would start anew with every byte."""
    import httpx2  # most runs have nothing to send

    logging.getLogger("httpx2").setLevel(logging.WARNING)  # it logs each request's URL
    async with (
        httpx2.AsyncClient(timeout=None) as client,
        asyncio.timeout(timeout),
        client.stream("POST", url, json=payload, headers={"Idempotency-Key": payload["id"]}) as response,
    ):
        return response.status_code
