"""`smoke-monitor discover`: find cameras and print settings for them."""

import os
from ipaddress import IPv4Address
from typing import Annotated

import typer

from monitor.errors import UserError


def discover(
    username: Annotated[
        str | None,
        typer.Option(
            help="The cameras' ONVIF user. The password is asked for, or read from CAMERA_PASSWORD."
        ),
    ] = None,
    address: Annotated[
        str, typer.Option(help="Where to send the probe: the local networks, or one camera.")
    ] = "239.255.255.250",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The probe's UDP port.")] = 3702,
    seconds: Annotated[
        float, typer.Option(min=0.1, max=60, help="How long to wait for answers.")
    ] = 3,
) -> None:
    """Find ONVIF and USB cameras, and print settings that use their sub-streams."""
    from monitor.discovery.found import PASSWORD_VARIABLE, as_yaml
    from monitor.discovery.probe import probe
    from monitor.discovery.streams import sub_streams
    from monitor.discovery.usb import usb_cameras

    try:
        target = IPv4Address(address)
    except ValueError:
        raise UserError(f"--address {address}: give an IPv4 address, such as 192.0.2.10") from None
    password = ""
    if username:
        password = os.environ.get(PASSWORD_VARIABLE) or typer.prompt(
            f"Password of {username}", hide_input=True, err=True
        )
    cameras = sub_streams(probe(target, port, seconds), username, password) + usb_cameras()
    if not cameras:
        raise UserError(
            "no camera found. Check that ONVIF is switched on in the camera; "
            "if it is on another network, name it with --address"
        )
    typer.echo(as_yaml(cameras), nl=False)
    if all(camera.source is None for camera in cameras):
        raise UserError("no camera gave the address of its stream; the comments say why")
