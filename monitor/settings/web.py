"""Where the control-room page is served, and who may open it."""

from ipaddress import ip_address
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from monitor.settings.fields import Section, SettingsPath

_SHORTEST_PASSWORD = 8


def is_loopback(host: str) -> bool:
    """Whether only this computer can reach `host`."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _address(host: str) -> str:
    if host == "localhost":
        return "127.0.0.1"
    try:
        return str(ip_address(host))
    except ValueError:
        raise ValueError(
            "give an IP address of this computer, such as 127.0.0.1, or 0.0.0.0 for all of them"
        ) from None


def _host_name(name: str) -> str:
    if not name or any(character in name for character in "/:* "):
        raise ValueError("give the name alone, such as smoke.example.org")
    return name.encode("idna").decode().lower()


class TlsSettings(Section):
    certificate: SettingsPath
    key: SettingsPath


class WebSettings(Section):
    enabled: bool = True
    host: Annotated[str, AfterValidator(_address)] = "127.0.0.1"
    port: int = Field(8750, ge=0, le=65535)  # 0 takes any free port
    password: SecretStr | None = None
    # Names by which browsers reach the page, besides this computer's own name and addresses.
    allowed_hosts: list[Annotated[str, AfterValidator(_host_name)]] = Field([], max_length=32)
    tls: TlsSettings | None = None

    @model_validator(mode="after")
    def _others_need_a_password(self) -> Self:
        if self.password is not None:
            if len(self.password.get_secret_value()) < _SHORTEST_PASSWORD:
                raise ValueError(f"web.password needs at least {_SHORTEST_PASSWORD} characters")
        elif self.enabled and (self.allowed_hosts or not is_loopback(self.host)):
            cause = "allowed_hosts" if self.allowed_hosts else f"host {self.host}"
            raise ValueError(
                f"{cause} opens the page to other computers; "
                "add `password: ${WEB_PASSWORD}` under web"
            )
        return self
