"""Keeping passwords and tokens out of everything that the monitor writes."""

import re
from collections.abc import Iterator
from urllib.parse import quote, quote_plus, unquote, urlsplit

from pydantic import BaseModel, SecretStr

from monitor.settings.source import SourceSettings

HIDDEN = "***"
# Blanking every "1" or "abc" would garble the log and give the secret away by the gaps.
_SHORTEST_SECRET = 4
_URL_LOGIN = re.compile(r"(?<=://)[^\s/]+(?=@)")
_QUERY_SECRET = re.compile(r"(?i)((?:password|passwd|pwd|token|secret|key)=)[^\s&'\"]+")

# Longest first. Never forgotten: an error may quote a password from before a reload.
_secrets: list[str] = []


def keep_secret(settings: BaseModel) -> None:
    """From now on, hide every secret in `settings`, percent-encoded or not."""
    global _secrets
    spellings = {
        spelling
        for secret in _secrets_in(settings)
        for spelling in (secret, quote(secret, safe=""), quote(secret), quote_plus(secret))
        if len(secret) >= _SHORTEST_SECRET
    }
    _secrets = sorted(spellings.union(_secrets), key=len, reverse=True)


def redact(text: str) -> str:
    for secret in _secrets:
        text = text.replace(secret, HIDDEN)
    return _QUERY_SECRET.sub(rf"\1{HIDDEN}", _URL_LOGIN.sub(HIDDEN, text))


def _secrets_in(value: object) -> Iterator[str]:
    if isinstance(value, SourceSettings) and value.kind == "stream":
        password = urlsplit(value.source).password or ""
        yield from (value.source, password, unquote(password))
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel | dict):
        for inner in dict(value).values():
            yield from _secrets_in(inner)
