"""Generates a deployment's secrets, and keeps those that exist.

Each subfolder is mounted only where it is needed: `postgres` in the database, `settings` in the API and the scheduler,
and `tls` in the cluster's members.
"""

import secrets
from pathlib import Path
from urllib.parse import quote

import click

from app.atomic import replacing
from app.deployment.certificates import new_certificates


def write_secrets(folder: Path, database: str) -> None:
    password = quote(_token(folder / "postgres" / "password"), safe="")
    url = f"postgresql://marketdim:{password}@{database}/marketdim"
    _write(folder / "settings" / "marketdim_database_url", url.encode())
    _token(folder / "settings" / "marketdim_api_key")
    certificates = {folder / "tls" / name: pem for name, pem in new_certificates().items()}
    if not all(path.exists() for path in certificates):
        for path, pem in certificates.items():
            _write(path, pem)


def _token(path: Path) -> str:
    if not path.exists():
        _write(path, secrets.token_hex(24).encode())
    return path.read_text().strip()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, private=True) as draft:
        draft.write_bytes(content)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--database", default="127.0.0.1:5432", show_default=True, help="PostgreSQL's HOST:PORT.")
def main(folder: Path, database: str) -> None:
    write_secrets(folder, database)


if __name__ == "__main__":
    main()
