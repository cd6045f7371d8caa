"""Sending a text through Apprise, so that no service reads a ticker or a name as a mention, a link or markup."""

import logging
import re
import textwrap

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType, OverflowMode
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.email import NotifyEmail

from app.alerts.receivers import Setback

SUBJECT_LENGTH = 120
READ_SECONDS = 60  # after Apprise's own 4, a slow receiver would be sent what it has taken, again and again

# Chat services make these live whatever the format: @name, scheme:// and even the ticker SAP.DE.
_LIVE = re.compile(r"@|:(?=//)|(?<=\w)\.(?=[^\W\d]{2})")
_ZERO_WIDTH_SPACE = "\u200b"
# Discord renders Markdown in what Apprise sends as text. One underscore inside a word is none.
_DISCORD_MARKUP = re.compile(r"[\\*~`|<\[\]]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
# Apprise tells a status only in its log.
_HTTP_STATUS = re.compile(r"error=([1-5]\d\d)\b")
_SMTP_CODE = re.compile(r"(?:\(|refused: )([45]\d\d),? b['\"]")

for _library in ("apprise", "urllib3"):  # their messages quote addresses
    logging.getLogger(_library).propagate = False
    logging.getLogger(_library).addHandler(logging.NullHandler())
logging.getLogger("apprise").setLevel(logging.DEBUG)


def notify(address: str, text: str) -> Setback | None:
    """The caller bounds the time that this may take."""
    asset = AppriseAsset(
        app_id="marketdim",
        app_desc="marketdim",
        image_url_mask="",
        image_url_logo="",
        async_mode=False,
        service_timeout=0,  # with either, Apprise sends in a thread that the process waits for as it ends
        interpret_emojis=False,
        http_redirects=False,  # one would turn the POST into a GET, and lose the alert
    )
    service = Apprise.instantiate(address, asset)
    if service is None:
        return Setback("is not an address that Apprise can read")
    service.overflow_mode = OverflowMode.TRUNCATE  # a message that is too long would be refused
    service.socket_read_timeout = READ_SECONDS
    title, body = _as_text(service, text)
    sender = Apprise(service, asset)
    with sender.notify(body, title, NotifyType.WARNING, NotifyFormat.TEXT, log_level=logging.DEBUG) as result:
        if result:
            return None
        entries = [(each.level, each.message) for each in result.logs()]
    reached_some = any(level == "INFO" and message.startswith("Sent ") for level, message in entries)
    return _setback(service, entries)._replace(reached_some=reached_some)


def _as_text(service: NotifyBase, text: str) -> tuple[str, str]:
    """The title and the body. Apprise escapes the body for Slack, Teams and any service that takes Markdown or HTML."""
    text = "".join(each if each.isprintable() else " " for each in text)
    if isinstance(service, NotifyEmail):
        # In a header, =? begins encoded text, which may hold a line break.
        return textwrap.shorten(text.replace("=?", "= ?"), SUBJECT_LENGTH, placeholder="..."), text
    if isinstance(service, NotifyDiscord):
        service.parse = False  # only those whom the address names under `ping` may be mentioned
        if service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.TEXT:
            text = _DISCORD_MARKUP.sub(r"\\\g<0>", text)
    return "", _LIVE.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", text)


def _setback(service: NotifyBase, entries: list[tuple[str, str]]) -> Setback:
    """Messages below warnings quote the payload too, in which a name could pass for a status."""
    if isinstance(service, NotifyEmail):
        if found := _SMTP_CODE.search("\n".join(message for _, message in entries)):
            return Setback(f"answered with the SMTP code {found[1]}", is_final=found[1].startswith("5"))
    elif found := _HTTP_STATUS.search("\n".join(message for level, message in entries if level == "WARNING")):
        return Setback.of_status(int(found[1]))
    return Setback("cannot be reached")
