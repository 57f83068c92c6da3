"""Trying each camera and output once, without disturbing a monitor that is running."""

import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from paho.mqtt.reasoncodes import ReasonCode

from monitor.alerts.events import Event
from monitor.capture.cameras import grab_frame
from monitor.capture.frame import fit_within
from monitor.capture.images import encode_jpeg
from monitor.detection.picture_check import PictureCheck
from monitor.errors import UserError
from monitor.notify.message import Message
from monitor.notify.notifier import HEARTBEAT_TIMEOUT_S
from monitor.notify.senders import DeliveryError, request, sender_for
from monitor.outputs.incidents import wall_time
from monitor.outputs.mqtt import new_client, publish_event
from monitor.outputs.mqtt_topics import Topics
from monitor.redaction import redact
from monitor.settings.outputs import DestinationSettings, HeartbeatSettings, MqttSettings
from monitor.settings.root import CameraSettings, Settings
from monitor.store.events import EventReader, StoredEvent
from monitor.store.housekeeping import disk_problem

Verdict = Literal["ok", "note", "FAILED"]
Finding = tuple[Verdict, str]

_AT_ONCE = 16
_BROKER_TIMEOUT_S = 5.0
_UNTRIED: Finding = "note", "not tried; --send sends a test message"


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    subject: str
    detail: str


def run_checks(settings: Settings, *, send: bool) -> Iterator[Outcome]:
    """Cameras come first, so that the test message can carry a real picture."""
    pictures: list[bytes] = []
    if not settings.cameras:
        yield Outcome("FAILED", "cameras", "there are none; add one under `cameras`")
    yield from _together(
        {
            f"camera {name}": partial(_camera, camera, pictures)
            for name, camera in settings.cameras.items()
        }
    )
    message = _test_message(settings, pictures[0] if pictures else None) if send else None
    checks: dict[str, Callable[[], Finding]] = {"storage": partial(_storage, settings)}
    for name, destination in settings.notify.destinations.items():
        checks[f"destination {name}"] = partial(_destination, destination, message)
    if settings.mqtt:
        checks["mqtt"] = partial(_broker, settings.mqtt, settings.monitor_name, message)
    if settings.notify.heartbeat:
        checks["heartbeat"] = partial(_heartbeat, settings.notify.heartbeat, send)
    yield from _together(checks)
    if not settings.notify.destinations and not settings.mqtt:
        yield Outcome("note", "notify", "no destinations: alarms show only in the log and the page")


def _together(checks: dict[str, Callable[[], Finding]]) -> Iterator[Outcome]:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        futures = {subject: pool.submit(check) for subject, check in checks.items()}
        for subject, future in futures.items():
            verdict, detail = _finding(future)
            yield Outcome(verdict, subject, redact(detail))


def _finding(future: Future[Finding]) -> Finding:
    try:
        return future.result()
    except (UserError, DeliveryError, OSError, sqlite3.Error) as error:
        return "FAILED", str(error)
    except Exception as error:  # a traceback could quote an address
        return "FAILED", f"unexpected {type(error).__name__}"


def _test_message(settings: Settings, picture: bytes | None) -> Message:
    name = settings.monitor_name
    event = Event("alarm", name, 0.0, cause="this destination works", time=wall_time())
    return Message.about(StoredEvent(0, event), name, picture, type="test")


def _camera(settings: CameraSettings, pictures: list[bytes]) -> Finding:
    frame = grab_frame(settings)
    pictures.append(encode_jpeg(frame.rgb(fit_within(frame.size, 1280))))
    found = "{} x {} from {}".format(*frame.size, settings.address)
    trouble = PictureCheck().update(frame.rgb(fit_within(frame.size, 256)), 0).trouble
    return ("note", f"{found}, but {trouble}") if trouble else ("ok", found)


def _storage(settings: Settings) -> Finding:
    folder = settings.storage.path.absolute()
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        return "FAILED", f"cannot write in {existing}: {error.strerror}"
    EventReader(folder).events(limit=1)
    usage = shutil.disk_usage(existing)
    if problem := disk_problem(usage.free, usage.total):
        return "FAILED", f"{folder}: {problem}"
    return "ok", f"{folder}, {usage.free / 1e9:.1f} GB free"


def _destination(settings: DestinationSettings, message: Message | None) -> Finding:
    if settings.command and not shutil.which(settings.command[0]):
        return "FAILED", f"there is no program {settings.command[0]}"
    if message is None:
        return _UNTRIED
    sender_for(settings)(message if settings.snapshot else replace(message, picture=None))
    return "ok", "the test message was delivered"


def _heartbeat(settings: HeartbeatSettings, send: bool) -> Finding:
    if not send:
        return _UNTRIED
    request(settings.url, HEARTBEAT_TIMEOUT_S)
    return "ok", "one beat was delivered"


def _broker(settings: MqttSettings, name: str, message: Message | None) -> Finding:
    client, answer = new_client(settings), Future[ReasonCode]()
    client.on_connect = lambda _client, _data, _flags, reason, _more: answer.set_result(reason)
    where, topics = f"{settings.host}:{settings.port_number}", Topics(settings, name)
    try:
        client.connect(settings.host, settings.port_number)
        client.loop_start()
        reason = answer.result(_BROKER_TIMEOUT_S)
        if reason.is_failure:
            return "FAILED", f"{where} refused the connection ({reason})"
        if message:
            publish_event(client, topics, message)
    except TimeoutError:
        return "FAILED", f"{where} does not answer as an MQTT broker"
    except OSError as error:
        return "FAILED", f"cannot connect to {where}: {error.strerror or error}"
    finally:
        client.disconnect()
    return "ok", f"connected to {where}; topics are under {topics.root}"
