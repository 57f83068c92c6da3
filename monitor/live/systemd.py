"""Reports to systemd, for a unit of `Type=notify`."""

import os
import socket
import sys
from contextlib import suppress


def notify(message: str) -> None:
    """Send `READY=1`, `WATCHDOG=1` and the like. Does nothing when systemd is not listening."""
    address = os.environ.get("NOTIFY_SOCKET")
    if sys.platform == "win32" or not address:
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.setblocking(False)
        # A leading @ names a socket in the abstract namespace.
        manager.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)
