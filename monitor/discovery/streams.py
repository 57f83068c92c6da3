"""Asking ONVIF devices for the address of each channel's sub-stream."""

import asyncio
from collections import defaultdict
from typing import Any
from urllib.parse import quote, urlsplit

from aiohttp import ClientError
from onvif import ONVIFCamera, ONVIFError
from zeep.exceptions import Error as SoapError

from monitor.discovery.found import PASSWORD_REFERENCE, Found
from monitor.discovery.probe import Device

_PATIENCE_S = 20
# Narrower streams would be scaled up for analysis.
_NARROWEST = 320
_RTSP = {"Stream": "RTP-Unicast", "Transport": {"Protocol": "RTSP"}}
_REFUSALS = ("authoriz", "authenticat", "401")


def sub_streams(devices: list[Device], username: str | None, password: str) -> list[Found]:
    """One entry for each channel of each device, or one that says why it would not tell."""

    async def ask_all() -> list[list[Found]]:
        return await asyncio.gather(*(_ask(device, username, password) for device in devices))

    return [found for answer in asyncio.run(ask_all()) for found in answer]


async def _ask(device: Device, username: str | None, password: str) -> list[Found]:
    camera = ONVIFCamera(
        f"{device.scheme}://{device.host}",
        device.port,
        username or "",
        password,
        no_cache=True,
        adjust_time=True,  # a camera whose clock is off refuses a correctly dated password
    )
    try:
        async with asyncio.timeout(_PATIENCE_S):
            return await _channels(camera, device, username, password)
    except (ClientError, OSError):
        why = "it answered the probe, but its ONVIF service cannot be reached"
    except (SoapError, ONVIFError, AttributeError, TypeError, ValueError) as error:
        said = f"{error} {getattr(error, 'subcodes', '')} {getattr(error, 'status_code', '')}"
        if not any(word in said.lower() for word in _REFUSALS):
            why = "its ONVIF answers cannot be used; its manual gives the RTSP address"
        elif username:
            why = "it refused the user name or password"
        else:
            why = "it wants a password; run this again with --username"
    finally:
        await camera.close()
    return [Found(device.name, f"{device.name} at {device.host}: {why}")]


async def _channels(
    camera: ONVIFCamera, device: Device, username: str | None, password: str
) -> list[Found]:
    await camera.update_xaddrs()
    camera.xaddrs = {service: _at(device, url) for service, url in camera.xaddrs.items()}
    media = await camera.create_media_service()
    channels = defaultdict(list)
    for profile in await media.GetProfiles():
        if profile.VideoSourceConfiguration:
            channels[profile.VideoSourceConfiguration.SourceToken].append(profile)
    if not channels:
        raise ValueError("no video profile")
    found = []
    for number, profiles in enumerate(channels.values(), 1):
        profile = _cheapest(profiles)
        stream = await media.GetStreamUri({"StreamSetup": _RTSP, "ProfileToken": profile.token})
        name = f"{device.name} {number}" if len(channels) > 1 else device.name
        width, height = _size(profile)
        note = f"{name} at {device.host}" + (f", {width} x {height}" if width else "")
        found.append(Found(name, note, _source(stream.Uri, device, password), username))
    return found


def _size(profile: Any) -> tuple[int, int]:
    """Zeros where the device does not say, as many do for H.265."""
    encoder = profile.VideoEncoderConfiguration
    return (encoder.Resolution.Width, encoder.Resolution.Height) if encoder else (0, 0)


def _cheapest(profiles: list[Any]) -> Any:
    """The smallest stream that is large enough to analyse; failing that, the largest."""
    wide_enough = [profile for profile in profiles if _size(profile)[0] >= _NARROWEST]
    return min(wide_enough, key=_size) if wide_enough else max(profiles, key=_size)


def _at(device: Device, address: str) -> str:
    """`address` with no login, at the host that answered: devices often name a former one."""
    url = urlsplit(address.strip())
    return url._replace(
        netloc=f"{device.host}:{url.port}" if url.port else f"{device.host}"
    ).geturl()


def _source(uri: str, device: Device, password: str) -> str:
    source = _at(device, uri).replace("${", "%24{")  # or the settings would expand it
    for spelling in {password, quote(password, safe="")} - {""}:
        source = source.replace(f"={spelling}", f"={PASSWORD_REFERENCE}")
    return source
