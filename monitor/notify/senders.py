"""The ways of sending a message. Their errors never quote an address, which may hold a token."""

import base64
import json
import logging
import os
import re
import ssl
import subprocess
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING
from urllib.parse import unquote

import httpx
from pydantic import SecretStr

from monitor.notify.message import Message
from monitor.redaction import HIDDEN
from monitor.settings.outputs import DestinationSettings

if TYPE_CHECKING:
    from apprise import Apprise

Sender = Callable[[Message], None]

_TRY_LATER = (408, 425, 429)
_APPRISE_TYPES = {
    "warning": "warning",
    "alarm": "failure",
    "reminder": "failure",
    "clear": "success",
    "fault": "warning",
    "restored": "success",
    "test": "info",
}
# Apprise says "connection error" for all of these. Its details can quote the URL, so are not shown.
_APPRISE_CAUSES = {
    "(535,": "the mail server refused the user name or password",
    "(530,": "the mail server wants a login or encryption",
    "CERTIFICATE_VERIFY_FAILED": "the server's certificate is not trusted",
    "timed out": "no answer in time",
    "refused": "the connection was refused",
    "getaddrinfo": "the host name is unknown",
    "Name or service not known": "the host name is unknown",
    "name resolution": "the host name cannot be looked up",
}

# These libraries log whole addresses.
for _library in ("apprise", "httpx", "httpcore", "urllib3"):
    logging.getLogger(_library).propagate = False
    logging.getLogger(_library).addHandler(logging.NullHandler())
logging.getLogger("apprise").setLevel(logging.DEBUG)  # only there does it say why it failed


class DeliveryError(Exception):
    """`refused` means that the destination is there, and does not want this message."""

    def __init__(self, reason: str, *, refused: bool = False) -> None:
        super().__init__(reason)
        self.refused = refused


def sender_for(settings: DestinationSettings) -> Sender:
    send = _to_apprise if settings.apprise else _to_webhook if settings.webhook else _to_command
    return partial(send, settings)


def apprise_for(url: SecretStr) -> "Apprise":
    """Empty, and so false, if Apprise does not accept the URL."""
    from apprise import Apprise, AppriseAsset  # a tenth of a second, for those who use it

    # With a time limit of its own, Apprise sends from a pool whose threads hold up the exit.
    asset = AppriseAsset(app_id="smoke-monitor", app_desc="smoke-monitor", service_timeout=0)
    services = Apprise(asset=asset)
    services.add([url.get_secret_value()])
    return services


def request(
    url: SecretStr, timeout_s: float, body: object = None, headers: dict[str, str] | None = None
) -> None:
    """POST `body` as JSON, or GET if there is none."""
    try:
        # Streamed and left unread: only the status matters, however long the answer is.
        with httpx.stream(
            "GET" if body is None else "POST",
            url.get_secret_value(),
            json=body,
            headers=headers,
            timeout=timeout_s,
            verify=_tls(),
            follow_redirects=body is None,  # a redirected POST would arrive as an empty GET
        ) as response:
            status = response.status_code
    except httpx.TimeoutException:
        raise DeliveryError(f"no answer within {timeout_s:g} s") from None
    except httpx.ConnectError as error:
        raise DeliveryError(f"cannot connect ({error})") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise DeliveryError(f"the request failed ({type(error).__name__})") from None
    if not response.is_success:
        raise DeliveryError(
            f"the server answered {status} {httpx.codes.get_reason_phrase(status)}",
            refused=response.is_client_error and status not in _TRY_LATER,
        )


@cache
def _tls() -> ssl.SSLContext:
    """Trusts the usual authorities and the system's own, where a site's private one will be."""
    context = httpx.create_ssl_context()
    context.load_default_certs()
    return context


def _to_webhook(settings: DestinationSettings, message: Message) -> None:
    assert settings.webhook is not None
    body = message.to_dict()
    if message.picture:
        body["snapshot_jpeg"] = base64.b64encode(message.picture).decode()
    headers = {name: value.get_secret_value() for name, value in settings.headers.items()}
    request(settings.webhook, settings.timeout_seconds, body, headers)


def _to_apprise(settings: DestinationSettings, message: Message) -> None:
    from apprise.attachment.memory import AttachMemory

    assert settings.apprise is not None
    picture = message.picture and AttachMemory(message.picture, "snapshot.jpg", "image/jpeg")
    services = apprise_for(settings.apprise)
    for service in services:  # `cto` and `rto` in the URL have set these already
        vars(service).setdefault("socket_connect_timeout", settings.timeout_seconds)
        vars(service).setdefault("socket_read_timeout", settings.timeout_seconds)
    result = services.notify(
        message.body,
        message.title,
        _APPRISE_TYPES[message.type],
        body_format="text",  # so that Apprise escapes names for services that take markup
        attach=picture,
        log_level=logging.DEBUG,
    )
    if not result:
        entries = list(result.logs())
        reason = "; ".join(e.message for e in entries if e.level in ("WARNING", "ERROR"))
        # Apprise builds its own addresses from the parts of the URL, any of which may be a token.
        url, reason = settings.apprise.get_secret_value(), reason or "sending failed"
        for part in sorted(re.findall(r"[^:/@?&=]{4,}", f"{url}/{unquote(url)}"), key=len)[::-1]:
            reason = reason.replace(part, HIDDEN)
        details = " ".join(e.message for e in entries if e.message.startswith("Socket Exception"))
        causes = [cause for clue, cause in _APPRISE_CAUSES.items() if clue in details]
        raise DeliveryError(f"{reason} ({causes[0]})" if causes else reason)


def _to_command(settings: DestinationSettings, message: Message) -> None:
    """The message travels in the environment, where no name can turn into an argument."""
    assert settings.command is not None
    fields = message.to_dict()
    variables = {key: fields[key] for key in ("type", "camera", "zone", "area", "open_alarms")}
    variables["json"] = json.dumps(fields)
    try:
        status = subprocess.run(
            settings.command,
            env=os.environ | {f"SMOKE_{key.upper()}": str(v) for key, v in variables.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=settings.timeout_seconds,
            check=False,
        ).returncode
    except subprocess.TimeoutExpired:
        reason = f"the command was stopped after {settings.timeout_seconds:g} s"
        raise DeliveryError(reason, refused=True) from None
    except OSError as error:
        raise DeliveryError(f"the command cannot be started: {error.strerror}") from None
    if status:
        raise DeliveryError(f"the command ended with status {status}", refused=True)
