"""WS-Discovery: ask a network, or one address, which ONVIF cameras are there.

The library's own daemon joins the multicast group on every interface whatever it is asked to
probe, so only its message codec is used.
"""

import selectors
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from ipaddress import IPv4Address
from urllib.parse import unquote, urlsplit

import ifaddr
from wsdiscovery import QName
from wsdiscovery.actions import constructProbe
from wsdiscovery.message import createSOAPMessage, parseSOAPMessage

_VIDEO_TRANSMITTER = QName(
    "http://www.onvif.org/ver10/network/wsdl", "NetworkVideoTransmitter", "dn"
)
_NAME_SCOPE = "onvif://www.onvif.org/name/"
_PROBES = 3  # datagrams get lost
_LARGEST_DATAGRAM = 65535


@dataclass(frozen=True)
class Device:
    host: IPv4Address
    port: int
    scheme: str
    name: str


def probe(address: IPv4Address, port: int, seconds: float) -> list[Device]:
    """The devices that answer within `seconds`, in order of address."""
    message = createSOAPMessage(constructProbe([_VIDEO_TRANSMITTER], [])).encode()
    devices: set[Device] = set()
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        senders = [stack.enter_context(sender) for sender in _sockets(address)]
        for sender in senders:
            selector.register(sender, selectors.EVENT_READ, sender)
        for _ in range(_PROBES):
            for sender in senders:
                with suppress(OSError):  # an interface that is down, or a VPN
                    sender.sendto(message, (str(address), port))
            deadline = time.monotonic() + seconds / _PROBES
            while (left_s := deadline - time.monotonic()) > 0:
                for key, _ in selector.select(left_s):
                    with suppress(ConnectionResetError):  # how Windows says "port closed"
                        answer, (host, _) = key.data.recvfrom(_LARGEST_DATAGRAM)
                        devices.update(_devices_in(answer, IPv4Address(host)))
    return sorted(devices, key=lambda device: (device.host, device.port))


def _sockets(address: IPv4Address) -> Iterator[socket.socket]:
    """One socket for a single address; for a group, one on each of this computer's networks."""
    if not address.is_multicast:
        sender = socket.socket(type=socket.SOCK_DGRAM)
        sender.bind(("127.0.0.1" if address.is_loopback else "", 0))
        yield sender
        return
    for adapter in ifaddr.get_adapters():
        for own in (IPv4Address(ip.ip) for ip in adapter.ips if ip.is_IPv4):
            if not own.is_loopback:
                sender = socket.socket(type=socket.SOCK_DGRAM)
                with suppress(OSError):  # Windows lists the addresses of unplugged adapters
                    sender.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, own.packed)
                yield sender


def _devices_in(answer: bytes, host: IPv4Address) -> list[Device]:
    """Only the address that answered is ever contacted, whichever others its answer names."""
    devices = []
    # The codec reports a missing element by whatever error reading it happens to raise.
    with suppress(AttributeError, IndexError, ValueError):
        for match in parseSOAPMessage(answer, str(host)).getProbeResolveMatches():
            urls = [urlsplit(url) for url in match.getXAddrs()]
            url = min(urls, key=lambda url: url.hostname != str(host))
            scopes = [scope.getValue() for scope in match.getScopes()]
            names = [s.removeprefix(_NAME_SCOPE) for s in scopes if s.startswith(_NAME_SCOPE)]
            scheme, usual_port = ("https", 443) if url.scheme == "https" else ("http", 80)
            name = unquote(names[0]) if names else "camera"
            devices.append(Device(host, url.port or usual_port, scheme, name))
    return devices
