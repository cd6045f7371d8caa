"""The HTTP API, which stores nothing, and the dashboard's files. Nothing here may import torch or pandas."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles

from app.api import openapi, problems
from app.api.guard import Guard
from app.api.replay import Replay
from app.api.routes import alerts, catalogue, changes, dimension, forecast, health, metrics, portfolios, workings
from app.api.service import Service
from app.settings import Settings
from app.storage.database import Database
from app.storage.universes import BUILT_IN

DASHBOARD = Path(__file__).parents[1] / "dashboard"


def create_app(settings: Settings, database: Database, default_universe: str = BUILT_IN) -> FastAPI:
    app = FastAPIOffline(
        title="marketdim",
        version=version("marketdim"),
        description=openapi.DESCRIPTION,
        redoc_url=None,
        static_url="/docs/assets",
        swagger_ui_parameters={"validatorUrl": None},
        redirect_slashes=False,
    )
    app.state.service = service = Service(settings, database, default_universe)
    for module in (dimension, workings, portfolios, changes, forecast, catalogue, alerts, health, metrics):
        app.router.routes += module.router.routes  # `include_router` would match each request twice more
    app.add_api_route("/", lambda: FileResponse(DASHBOARD / "index.html"), include_in_schema=False)
    for suffix, kind in ((".js", "text/javascript"), (".css", "text/css")):
        mimetypes.add_type(kind, suffix)  # Windows' registry may call them plain text, which a browser will not run
    app.mount("/static", StaticFiles(directory=DASHBOARD))
    problems.install(app)
    key = settings.api_key.get_secret_value() if settings.api_key else None
    openapi.install(app, needs_key=bool(key))

    # A request meets these in the reverse order.
    app.add_middleware(GZipMiddleware, minimum_size=1024, compresslevel=5, exclude_content_types=("font/woff2",))
    app.add_middleware(Replay, cache=service.cache)
    app.add_middleware(Guard, key=key)
    if origins := [origin.strip().rstrip("/") for origin in settings.cors_origins.split(",") if origin.strip()]:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Type", "If-None-Match"],
            expose_headers=["ETag", "Marketdim-Source", "Marketdim-Stale"],
        )
    return app
