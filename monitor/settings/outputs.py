"""Where evidence is kept, and who is told."""

import re
import socket
import ssl
import zlib
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationInfo,
    model_validator,
)

from monitor.settings.fields import Name, Seconds, Section, SettingsPath, resolve_path

MessageType = Literal["warning", "alarm", "reminder", "clear", "fault", "restored"]

_HOST = re.compile(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[\da-fA-F.]*(:[\da-fA-F.]*){2,}")  # or IPv6
_FOR_PEOPLE: list[MessageType] = ["alarm", "reminder", "clear", "fault", "restored"]
# A command that sounds a siren must not sound it for an all-clear or a loose cable.
_FOR_COMMANDS: list[MessageType] = ["alarm", "reminder"]


def _trimmed(url: SecretStr) -> SecretStr:
    """A variable read from a file often ends in a line break."""
    text = url.get_secret_value().strip()
    if not text.isprintable():
        raise ValueError("an address is one line, with no tabs or other invisible characters")
    return SecretStr(text)


def _is_http(url: SecretStr) -> SecretStr:
    try:
        parts = urlsplit(url.get_secret_value())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:  # its message would quote the address
        valid = False
    if not valid:
        raise ValueError("give an address such as https://example.com/path")
    return url


def _is_apprise(url: SecretStr) -> SecretStr:
    from monitor.notify.senders import apprise_for  # slow to import, and seldom needed

    if not apprise_for(url):
        raise ValueError(
            "Apprise does not accept this URL; its wiki gives the form for each service "
            "(an http address goes under `webhook`)"
        )
    return url


def _is_header_text(value: SecretStr) -> SecretStr:
    text = value.get_secret_value()
    if not (text.isascii() and text.isprintable() and text == text.strip()):
        raise ValueError("a header takes one line of ASCII, with no space at either end")
    return value


def _is_list(command: object) -> object:
    if not isinstance(command, list) or not command:
        raise ValueError("no shell is used, so write it as [program, first argument, second]")
    return command


def _find_program(command: list[str], info: ValidationInfo) -> list[str]:
    """A bare name is left to PATH. A path counts from the settings file, like any other."""
    program, *arguments = command
    return [str(resolve_path(program, info)), *arguments] if set(program) & set("/\\") else command


def _is_topic(topic: str) -> str:
    if topic.startswith("$") or "" in topic.split("/") or set(topic) & set("+#\0"):
        raise ValueError("give a topic such as site/smoke, with no +, #, $ or slash at either end")
    return topic


Address = Annotated[SecretStr, AfterValidator(_trimmed)]
HttpAddress = Annotated[Address, AfterValidator(_is_http)]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
HeaderValue = Annotated[SecretStr, AfterValidator(_is_header_text)]
Command = Annotated[list[str], BeforeValidator(_is_list), AfterValidator(_find_program)]
Topic = Annotated[str, Field(max_length=200), AfterValidator(_is_topic)]


class StorageSettings(Section):
    path: SettingsPath = Path("recordings")
    keep_days: float = Field(30, gt=0)
    max_gigabytes: float = Field(10, gt=0)
    clip_before_seconds: Annotated[Seconds, Field(le=120)] = 10
    clip_after_seconds: Annotated[Seconds, Field(le=300)] = 20


class DestinationSettings(Section):
    apprise: Annotated[Address, AfterValidator(_is_apprise)] | None = None
    webhook: HttpAddress | None = None
    command: Command | None = None
    headers: dict[HeaderName, HeaderValue] = Field({}, max_length=32)
    events: Annotated[list[MessageType], Field(min_length=1)] | None = None
    snapshot: bool = True
    timeout_seconds: Annotated[Seconds, Field(gt=0, le=600)] = 15

    @property
    def wanted(self) -> list[MessageType]:
        return self.events or (_FOR_COMMANDS if self.command else _FOR_PEOPLE)

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.apprise, self.webhook, self.command)) != 1:
            raise ValueError("give exactly one of apprise, webhook and command")
        if self.headers and not self.webhook:
            raise ValueError("only a webhook takes headers; remove them")
        return self


class HeartbeatSettings(Section):
    url: HttpAddress
    interval_seconds: Annotated[Seconds, Field(ge=1)] = 60


class NotifySettings(Section):
    destinations: dict[Name, DestinationSettings] = Field({}, max_length=64)
    reminder_seconds: Seconds = 300  # 0 sends none
    heartbeat: HeartbeatSettings | None = None


class MqttSettings(Section):
    host: str
    port: int | None = Field(None, ge=1, le=65535)
    username: str | None = None
    password: SecretStr | None = None
    tls: bool = False
    ca_file: Annotated[Path, AfterValidator(resolve_path)] | None = None
    topic_prefix: Topic = "smoke-monitor"
    discovery: bool = True
    discovery_prefix: Topic = "homeassistant"

    @property
    def port_number(self) -> int:
        return self.port or (8883 if self.tls else 1883)

    def tls_context(self) -> ssl.SSLContext:
        return ssl.create_default_context(cafile=self.ca_file)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not _HOST.fullmatch(self.host):
            raise ValueError("host takes a bare name or address; the port has a key of its own")
        if self.password and not self.username:
            raise ValueError("a password needs a username")
        if self.ca_file and not self.tls:
            raise ValueError("ca_file has no effect without `tls: true`")
        if self.ca_file:
            try:
                self.tls_context()
            except OSError:
                raise ValueError(f"ca_file {self.ca_file} is not a PEM certificate file") from None
        return self


class OutputSettings(Section):
    name: Name | None = None
    storage: StorageSettings = StorageSettings()
    notify: NotifySettings = NotifySettings()
    mqtt: MqttSettings | None = None

    @property
    def monitor_name(self) -> str:
        """Tells this monitor from others, also from one on the same PC: no two share a store."""
        store = zlib.crc32(bytes(self.storage.path.resolve()))
        return self.name or f"{socket.gethostname()}-{store % 0x10000:04x}"
