"""Settings, from `MARKETDIM_…` environment variables or `.env`."""

import os
from datetime import date, time
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from marketdim.errors import MarketdimError
from workers.options import ComputeOptions, Tls

PUBLIC_MEMBERS = "https://raw.githubusercontent.com/datasets/s-and-p-500-companies/main/data/constituents.csv"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MARKETDIM_", env_file=".env", env_ignore_empty=True, extra="ignore", frozen=True
    )

    home: Path = Field(default_factory=lambda: user_data_path("marketdim", appauthor=False))
    database_url: SecretStr | None = None
    start: date = date(2008, 1, 1)
    update_at: time = time(18, 30)  # in New York
    yahoo_rate: float = Field(2.0, gt=0)  # requests per second
    members_url: str = PUBLIC_MEMBERS
    device: Literal["auto", "cpu", "cuda"] = "auto"
    workers: int | None = Field(None, ge=1, le=256)
    cluster: str | None = None
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    api_key: SecretStr | None = None
    cors_origins: str = ""  # comma-separated
    webhook_url: SecretStr | None = None
    notify: SecretStr | None = None  # Apprise's addresses, comma-separated

    @field_validator("update_at")
    @classmethod
    def _without_zone(cls, value: time) -> time:
        if value.tzinfo:
            raise ValueError("give the time in New York, without a zone")
        return value

    @property
    def compute(self) -> ComputeOptions:
        tls = None
        if self.tls_ca and self.tls_cert and self.tls_key:
            tls = Tls(self.tls_ca, self.tls_cert, self.tls_key)
        elif self.tls_ca or self.tls_cert or self.tls_key:
            raise MarketdimError("Set all of MARKETDIM_TLS_CA, MARKETDIM_TLS_CERT and MARKETDIM_TLS_KEY, or none.")
        return ComputeOptions(self.device, self.workers, self.cluster, tls)


def load_settings() -> Settings:
    try:
        # Each file in that folder holds one setting and is named after it, as Docker and Kubernetes mount secrets.
        return Settings(_secrets_dir=os.environ.get("MARKETDIM_SECRETS_DIR") or None)  # type: ignore[call-arg]
    except ValidationError as error:  # its own text would repeat the value, which may be a secret
        problems = (f"MARKETDIM_{str(each['loc'][0]).upper()}: {each['msg']}." for each in error.errors())
        raise MarketdimError(" ".join(problems)) from None
