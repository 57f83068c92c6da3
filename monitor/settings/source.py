"""Where a camera's picture comes from, and how to connect to it."""

import re
from pathlib import Path
from typing import Literal, Self
from urllib.parse import quote, urlsplit

from pydantic import Field, SecretStr, ValidationInfo, field_validator, model_validator

from monitor.settings.decoding import DecodingSettings
from monitor.settings.fields import resolve_path

SourceKind = Literal["stream", "device", "recording"]
_SCHEMES = ("rtsp", "rtsps", "http", "https")
_URL_STARTS = f"a camera's URL starts with one of {'://, '.join(_SCHEMES)}://"
# A scheme with the wrong slashes, or none before a login, an IP address or a host and port.
_MISTYPED_URL = re.compile(
    r"(rtsp|http)s?(:|;|//)|[^:/\\]+:(?![/\\]).*@|(\d+(\.\d+){3}|[\w.-]+:\d+)(/|$)", re.IGNORECASE
)


class SourceSettings(DecodingSettings):
    # A URL may hold a password or a token, so show `address` to people, never this.
    source: str = Field(min_length=1, max_length=2000, repr=False)
    username: str | None = None
    password: SecretStr | None = None
    transport: Literal["tcp", "udp"] = "tcp"

    @property
    def kind(self) -> SourceKind:
        return kind_of(self.source)

    @property
    def address(self) -> str:
        """The source with nothing secret in it: of a URL, the host and port."""
        if self.kind != "stream":
            return self.source
        return urlsplit(self.source).netloc.rpartition("@")[2]

    @property
    def url(self) -> str:
        """The source with the user name and password in it, escaped."""
        if self.username is None:
            return self.source
        password = self.password.get_secret_value() if self.password else ""
        login = f"{quote(self.username, safe='')}:{quote(password, safe='')}"
        return self.source.replace("://", f"://{login}@", 1)

    def same_connection(self, other: "SourceSettings") -> bool:
        return all(getattr(self, key) == getattr(other, key) for key in SourceSettings.model_fields)

    @field_validator("source", mode="before")
    @classmethod
    def _device_number_or_path_as_text(cls, value: object) -> object:
        return str(value) if type(value) is int or isinstance(value, Path) else value

    @field_validator("source")
    @classmethod
    def _usable_url(cls, source: str, info: ValidationInfo) -> str:
        source = source.strip()
        if kind_of(source) == "recording" and _MISTYPED_URL.match(source):
            raise ValueError(f"{_URL_STARTS}; if this is a file, put ./ before its name")
        if kind_of(source) == "recording" and info.context:
            return str(resolve_path(source, info))
        if kind_of(source) != "stream":
            return source
        scheme, rest = source.split("://", 1)
        if scheme.lower() not in _SCHEMES:
            raise ValueError(_URL_STARTS)
        if not _has_host(source):
            raise ValueError(
                "the URL has no valid host and port; if it holds a password with / ? or # in it, "
                "give that under username and password instead"
            )
        return f"{scheme.lower()}://{rest}"

    @model_validator(mode="after")
    def _one_login(self) -> Self:
        if self.password is not None and self.username is None:
            raise ValueError("password needs a username beside it")
        if self.username is not None and self.kind == "stream" and urlsplit(self.source).username:
            raise ValueError("the login is both in the URL and under username; keep one")
        return self


def kind_of(source: str) -> SourceKind:
    if "://" in source:
        return "stream"
    return "device" if source.isdecimal() or source.startswith("/dev/") else "recording"


def _has_host(url: str) -> bool:
    try:
        parts = urlsplit(url)
        # "user:12/34@host" parses as host "user", port 12, which would show half the password.
        rest = parts.path + parts.fragment + ("" if parts.path else parts.query)
        cut_login = "@" in rest and "@" not in parts.netloc and parts.port is not None
        return bool(parts.hostname) and parts.port != 0 and not cut_login
    except ValueError:
        return False
