import stat
import subprocess
import sys

from sqlalchemy import make_url

from app.deployment.first_start import write_secrets
from app.settings import load_settings


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("*/*")}


def test_secrets_are_private_and_differ_between_deployments(tmp_path):
    write_secrets(tmp_path / "one", "postgres:5432")
    subprocess.run([sys.executable, "-m", "app.deployment.first_start", tmp_path / "other"], check=True)
    one, other = contents(tmp_path / "one"), contents(tmp_path / "other")
    assert len(one) == 6
    assert all(one[name] != other[name] for name in one)
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("*/*/*")} == {0o600}


def test_a_later_start_keeps_them_and_renews_only_what_was_removed(tmp_path):
    write_secrets(tmp_path, "postgres:5432")
    first = contents(tmp_path)
    write_secrets(tmp_path, "postgres:5432")
    assert contents(tmp_path) == first
    (tmp_path / "tls" / "key.pem").unlink()
    write_secrets(tmp_path, "postgres:5432")
    renewed = {name for name, content in contents(tmp_path).items() if content != first[name]}
    assert renewed == {"tls/ca.pem", "tls/cert.pem", "tls/key.pem"}


def test_the_settings_are_read_from_them(tmp_path, monkeypatch):
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres" / "password").write_text("my own p@ss%word\n")
    write_secrets(tmp_path, "postgres:5432")
    monkeypatch.setenv("MARKETDIM_SECRETS_DIR", str(tmp_path / "settings"))
    for name in ("MARKETDIM_DATABASE_URL", "MARKETDIM_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    settings = load_settings()
    assert make_url(settings.database_url.get_secret_value()).password == "my own p@ss%word"
    assert settings.api_key.get_secret_value() == (tmp_path / "settings" / "marketdim_api_key").read_text()
