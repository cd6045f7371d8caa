"""Slack, Teams, Discord and email through Apprise, each against a stand-in on 127.0.0.1."""

import email.policy
import html
import json
import re
import ssl
import subprocess
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.slack import NotifySlack
from markdown_it import MarkdownIt

from app.alerts import delivery
from app.alerts.receivers import receivers_of
from app.deployment.certificates import new_certificates
from app.settings import load_settings
from app.storage.schema import metadata
from tests.markets import MARKETDIM, import_prices, made_up_prices, marketdim, wait_for
from tests.postgres import free_port
from tests.processes import running
from tests.receiver import Receiver
from tests.serving import answer, client_for

pytestmark = [pytest.mark.usefixtures("no_autoencoder"), pytest.mark.filterwarnings("ignore:Unverified HTTPS")]
on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)

SECRET = "s3cret"
UNIVERSE = "<!channel> @everyone <at>Ann</at> =?utf-8?q?x=0ABcc:?="
NAME = "*a* __b__ `c` ||d|| [e](http://e.test) <@123> error=404."
TICKER = "<#1>SAP.DE"
PRICES = made_up_prices(days=30).rename(columns={"S000": TICKER})
PRICES.iloc[-1, 0] *= 1.15


class Mailbox:
    def __init__(self):
        self.posts, self.refuses = [], {}

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        envelope.rcpt_tos += [] if address in self.refuses else [address]
        return self.refuses.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.posts.append((envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default)))
        return "250 OK"


@pytest.fixture
def services(monkeypatch):
    """Slack's and Discord's hosts are built into Apprise, so those two work only in this process."""
    files = new_certificates()
    Path("teams.pem").write_bytes(files["cert.pem"] + files["key.pem"])
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("teams.pem")
    with ExitStack() as stack:
        slack, teams, discord, webhook = map(
            stack.enter_context, (Receiver("ok"), Receiver(tls=tls), Receiver(), Receiver())
        )
        monkeypatch.setattr(NotifySlack, "webhook_url", slack.url)
        monkeypatch.setattr(NotifyDiscord, "notify_url", discord.url)
        smtp = Controller(mail := Mailbox(), hostname="127.0.0.1", port=free_port(), server_hostname="localhost")
        smtp.start()
        stack.callback(smtp.stop)
        addresses = {
            "slack": f"slack://T000/B000/{SECRET}",
            "teams": f"workflows://127.0.0.1:{teams.port}/flow/{SECRET}?verify=no",
            "discord": f"discord://1234567890/{SECRET}",
            "mail": f"mailto://127.0.0.1:{smtp.port}?from={SECRET}@firm.test&to=ann@firm.test,bob@firm.test",
        }

        def configure(**changes):
            monkeypatch.setenv("MARKETDIM_NOTIFY", ", ".join(filter(None, (addresses | changes).values())))

        configure()
        monkeypatch.setenv("MARKETDIM_WEBHOOK_URL", f"{webhook.url}/{SECRET}")
        found = {"slack": slack, "teams": teams, "discord": discord, "mail": mail, "webhook": webhook}
        yield SimpleNamespace(**found, configure=configure, counts=lambda: [len(it.posts) for it in found.values()])


def raise_one(name="new day", universe="mine"):
    """Returns the log."""
    marketdim("universe", "remove", "sp500", "--yes")
    import_prices(PRICES.iloc[:-1], universe, "--window", 20)
    marketdim("alert", "add", name, "history_days >= 10", "--universe", universe)
    return import_prices(PRICES, universe).stderr


def states(database):
    [alert] = answer(client_for(load_settings(), database), "/v1/alerts")["alerts"]
    return {each["service"]: each["state"] for each in alert["deliveries"]}


def as_markdown_shows(text):
    """Fails if there is any markup."""
    [line] = MarkdownIt().enable("strikethrough").parseInline(text)
    assert {token.type for token in line.children} == {"text"}
    return "".join(token.content for token in line.children)


@on_sqlite
def test_each_service_gets_a_valid_message_in_which_names_stay_text(services, database):
    raise_one(NAME, UNIVERSE)
    [alert] = answer(client_for(load_settings(), database), "/v1/alerts")["alerts"]
    assert all(each in alert["text"] for each in (UNIVERSE, NAME, f"{TICKER} "))
    [slack], [teams], [discord] = services.slack.posts, services.teams.posts, services.discord.posts

    assert slack["mrkdwn"] is False
    assert not re.search("[<>]", slack["attachments"][0]["text"])
    assert teams["type"] == "message"
    card = teams["attachments"][0]["content"]
    assert (card["type"], "entities" in card["msteams"]) == ("AdaptiveCard", False)
    [block] = card["body"]
    assert discord["allowed_mentions"] == {"parse": [], "users": [], "roles": []}
    assert not re.search(r"(?<!\\)[<|]", discord["content"])
    shown = html.unescape(slack["attachments"][0]["text"]), *map(as_markdown_shows, (block["text"], discord["content"]))
    for text in shown:
        assert not re.search(r"@\w|://|\w\.[A-Za-z]{2}", text)
        assert text.replace("\u200b", "") == alert["text"]
    assert "github" not in json.dumps([slack, teams, discord])  # Apprise's own pictures

    assert [recipients for recipients, _ in services.mail.posts] == [["ann@firm.test"], ["bob@firm.test"]]
    message = services.mail.posts[0][1]
    assert (message.get_content_type(), message.get_content().strip()) == ("text/plain", alert["text"])
    assert message["Subject"].startswith("marketdim, <!channel>")
    assert (message["Subject"].isprintable(), message["Bcc"]) == (True, None)
    assert html.unescape(services.webhook.posts[0]["text"]) == alert["text"]


@on_sqlite
def test_a_long_text_with_line_breaks_is_cut_to_what_each_service_takes(services, database):
    payload = {"id": "long", "text": "A\r\nBcc: eve@firm.test\r\n# " + "long " * 1000}
    assert [delivery.send(each, payload) for each in receivers_of(load_settings())[1:]] == [None] * 4
    assert 1900 < len(services.discord.posts[0]["content"]) <= 2000
    assert "\n" not in services.discord.posts[0]["content"]
    recipients, message = services.mail.posts[0]
    assert (recipients, message["Bcc"]) == (["ann@firm.test"], None)


def test_a_failing_receiver_neither_blocks_nor_repeats_another(services, database):
    services.slack.status, services.teams.status = 410, 503
    services.mail.refuses = dict.fromkeys(["ann@firm.test", "bob@firm.test"], f"451 Later, {SECRET}")
    told = raise_one(NAME) + marketdim("update").stderr + marketdim("status").stdout
    assert services.counts() == [0, 0, 1, 0, 1]
    assert (services.slack.attempts, services.teams.attempts) == (1, 2)
    expected = {"slack": "refused", "workflows": "waiting", "mailto": "waiting"}
    assert states(database) == expected | {"discord": "delivered", "webhook": "delivered"}
    assert "Alerts refused: 1. Address 1 of MARKETDIM_NOTIFY (slack) answered with status 410." in told
    assert "(mailto) answered with the SMTP code 451" in told

    services.slack.status, services.teams.status, services.mail.refuses = 200, 200, {}
    marketdim("update")
    assert services.counts() == [0, 1, 1, 2, 1]
    services.configure(slack="slack://T000/B000/mended")
    marketdim("update")
    assert services.counts() == [1, 1, 1, 2, 1]
    assert set(states(database).values()) == {"delivered"}
    with database.read() as connection:
        stored = [list(connection.execute(table.select())) for table in metadata.sorted_tables]
    assert SECRET not in f"{told} {stored} {load_settings()}"


@on_sqlite
@pytest.mark.parametrize(
    ("refuses", "state", "arrivals"),
    [({"ann": "550 No", "bob": "550 No"}, "refused", 0), ({"ann": "451 Later"}, "delivered", 1)],
)
def test_an_email_is_not_sent_again_and_again(services, database, refuses, state, arrivals):
    services.mail.refuses = {f"{name}@firm.test": reply for name, reply in refuses.items()}
    assert "SMTP code" in raise_one()
    marketdim("update")
    assert (states(database)["mailto"], len(services.mail.posts)) == (state, arrivals)


@on_sqlite
def test_a_new_address_gets_no_old_alerts_and_a_removed_one_stops_waiting(services, database):
    services.configure(slack=None)
    services.teams.status = 503
    raise_one()
    services.configure(slack=None, teams=None)
    marketdim("update")
    assert states(database)["workflows"] == "dropped"
    assert "Alerts" not in marketdim("status").stdout
    services.teams.status = 200
    services.configure()
    marketdim("update")
    assert services.counts() == [0, 1, 1, 2, 1]


@on_sqlite
@pytest.mark.parametrize("typo", [SECRET, f"slak://T000/B000/{SECRET}", f"slack://{SECRET}", f"slack://[{SECRET}"])
def test_a_mistyped_address_is_not_shown_and_its_alerts_wait_for_the_right_one(services, database, typo):
    services.configure(slack=typo)
    log = raise_one()
    assert "Address 1 of MARKETDIM_NOTIFY" in log
    assert SECRET not in log + marketdim("status").stdout
    services.configure()
    marketdim("update")
    assert services.counts() == [1, 1, 1, 2, 1]


@on_sqlite
def test_a_slow_answer_meets_the_deadline_and_is_not_asked_for_twice(services, database, monkeypatch):
    services.configure(slack=None, teams=None, mail=None)
    monkeypatch.delenv("MARKETDIM_WEBHOOK_URL")
    monkeypatch.setattr(delivery, "TIMEOUT", 0.3)
    services.discord.drips = "body"
    assert "(discord) gave no answer within 0.3 seconds" in raise_one()
    marketdim("update")
    services.discord.drips = None
    monkeypatch.setattr(delivery, "TIMEOUT", 60)
    marketdim("update")
    assert (states(database), services.discord.attempts) == ({"discord": "delivered"}, 1)


def test_a_process_ends_though_a_receiver_never_answers(monkeypatch):
    with Receiver() as receiver:
        receiver.drips = "headers"
        monkeypatch.setenv("MARKETDIM_NOTIFY", f"json://127.0.0.1:{receiver.port}/{SECRET}")
        result = subprocess.run([MARKETDIM, "alert", "test"], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (1, "")
    assert "gave no answer" in result.stdout


def test_the_service_sends_what_waits_without_a_webhook_and_logs_no_address(monkeypatch):
    with Receiver() as receiver:
        receiver.status = 404
        monkeypatch.setenv("MARKETDIM_NOTIFY", f"json://127.0.0.1:{receiver.port}/{SECRET}")
        raise_one()
        receiver.status = 200
        with running("scheduler"):
            wait_for(lambda: receiver.posts)
    assert '"new day" (history_days >= 10) became true' in receiver.posts[0]["message"]
    assert SECRET not in Path("service.log").read_text()


def test_a_trial_message_says_who_took_it(services):
    services.discord.status = 301
    lines = marketdim("alert", "test", exits=1).stdout.splitlines()
    assert services.counts() == [1, 1, 0, 2, 1]
    assert lines[2:4] == [
        "Address 2 of MARKETDIM_NOTIFY (workflows) accepted the message.",
        "Address 3 of MARKETDIM_NOTIFY (discord) answered with status 301.",
    ]
