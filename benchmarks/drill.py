"""The fault drill: break things under a running monitor, start a fire, and count the alarms.

python -m benchmarks.drill [--small-disk FOLDER] [--faketime LIBRARY]

Each step has a camera of its own in one monitor with default settings, beside a bystander that
must notice nothing. An alarm is kept when it is printed once, is in the store, and reaches the
webhook and the MQTT broker. Needs mediamtx and mosquitto. Exits 1 if anything went wrong.
"""

import argparse
import errno
import json
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from tests.servers.broker import Broker
from tests.servers.footage import clear_yard, smoking_yard
from tests.servers.program import COMMAND, Program
from tests.servers.rtsp import RtspServer
from tests.servers.waiting import wait_until
from tests.servers.webhook import Webhook

FAULT_LIMIT_S = 15
LONGER_THAN_CLEARING_S = 35
LARGEST_DISK_TO_FILL = 1_000_000_000


class Drill:
    def __init__(self, stack, folder, options):
        self.store = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=options.small_disk)))
        self.server = stack.enter_context(RtspServer(folder))
        self.doomed_server = stack.enter_context(RtspServer(folder))
        self.broker = stack.enter_context(Broker(folder))
        self.webhook = stack.enter_context(Webhook())
        self.listener = self.broker.listen()
        self.cameras = {
            name: (self.doomed_server if name == "server_killed" else self.server).camera(
                name, clear_yard()
            )
            for name in ["bystander", *(step.__name__ for step in STEPS)]
        }
        self.clock, self.faketime = folder / "clock", options.faketime
        settings = {
            "cameras": {name: camera.settings for name, camera in self.cameras.items()},
            "storage": {"path": str(self.store)},
            "mqtt": self.broker.settings,
            "notify": {"destinations": {"hook": {"webhook": self.webhook.url}}},
        }
        self.program = stack.enter_context(Program(folder, settings))
        wait_until(lambda: all(self.program.frames_analysed().values()), "every camera")

    def fire(self, name, footage=None):
        self.cameras[name].footage = footage or smoking_yard()
        return self.program.wait_for("alarm", name)

    def fault(self, name):
        """Call as the camera breaks. Returns a remark on the fault that follows."""
        broken_s = time.monotonic()
        fault = self.program.wait_for("fault", name, broken_s)
        delay_s = fault["seen_s"] - broken_s
        assert delay_s < FAULT_LIMIT_S, f"the fault took {delay_s:.0f} s"
        return f"fault after {delay_s:.1f} s"

    def restored(self, name):
        mended_s = time.monotonic()
        delay_s = self.program.wait_for("restored", name, mended_s)["seen_s"] - mended_s
        return f"restored {delay_s:.1f} s after the repair"

    def check_kept(self, name):
        def has_alarm(events):
            return any((event["type"], event["camera"]) == ("alarm", name) for event in events)

        wait_until(lambda: has_alarm(self.webhook.received), "the alarm at the webhook")
        wait_until(lambda: has_alarm(self.listener.events), "the alarm at the broker")
        wait_until(lambda: has_alarm(self._stored()), "the alarm in the store")

    def _stored(self):
        listing = [*COMMAND, "events", self.store, "--format", "jsonl", "--type", "alarm"]
        return map(json.loads, subprocess.check_output(listing).splitlines())


def server_killed(drill, name):
    drill.fire(name)
    drill.doomed_server.kill()
    remark = drill.fault(name)
    time.sleep(LONGER_THAN_CLEARING_S)
    drill.doomed_server.start()
    return f"{remark}; {drill.restored(name)}; the alarm stood throughout"


def stream_stalled(drill, name):
    drill.cameras[name].stalled = True
    remark = drill.fault(name)
    drill.cameras[name].footage, drill.cameras[name].stalled = smoking_yard(), False
    remark += f"; {drill.restored(name)}"
    drill.fire(name)
    return remark


def packets_corrupted(drill, name):
    camera = drill.cameras[name]
    camera.damaged_share = camera.lost_share = 0.05
    time.sleep(20)
    assert not drill.program.seen("warning", name), "the damage was taken for smoke"
    drill.fire(name)
    camera.damaged_share = 1
    remark = drill.fault(name)
    camera.damaged_share = camera.lost_share = 0
    drill.restored(name)
    return f"quiet, then alarmed, with 1 frame in 10 damaged or lost; with all damaged, {remark}"


def resolution_changed(drill, name):
    drill.cameras[name].footage = clear_yard((480, 360))
    time.sleep(8)
    assert not drill.program.seen("warning", name), "the change was taken for smoke"
    drill.fire(name, smoking_yard((480, 360)))
    drill.cameras[name].footage = smoking_yard()
    return "16:9 to 4:3 while clear, and back during the alarm"


def camera_clock_stepped(drill, name):
    drill.cameras[name].clock_offset_s = 3 * 3600
    drill.fire(name)
    assert not drill.program.seen("fault", name)
    return "3 hours on; no fault"


def computer_clock_stepped(drill, name):
    """It comes last: libfaketime breaks `time.sleep`, and with it the MQTT client's reconnects."""
    drill.clock.write_text("+0")
    drill.program.stop(signal.SIGTERM)
    drill.program.environment = {
        "LD_PRELOAD": drill.faketime,
        "FAKETIME_TIMESTAMP_FILE": str(drill.clock),
        "FAKETIME_CACHE_DURATION": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
    drill.program.start()
    wait_until(lambda: drill.program.frames_analysed()[name], "the camera")
    drill.clock.write_text("+400d")
    time.sleep(4)
    drill.clock.write_text("-1d")
    time.sleep(2)
    alarm = drill.fire(name)
    drill.clock.write_text("+0")
    behind_s = time.time() - datetime.fromisoformat(alarm["time"]).timestamp()
    assert behind_s > 80_000, "the clock was not stepped"
    return "400 days on, then a day behind"


def broker_and_webhook_down(drill, name):
    drill.broker.kill()
    drill.webhook.stop()
    drill.fire(name)
    time.sleep(5)
    drill.broker.start()
    drill.webhook.start()
    mended_s = time.monotonic()
    drill.check_kept(name)
    return f"delivered to both within {time.monotonic() - mended_s:.0f} s of their return"


def disk_full(drill, name):
    filler = drill.store / "filler"
    try:
        with filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(4096))
    except OSError as error:
        assert error.errno == errno.ENOSPC
    remark = drill.fault("(storage)")
    drill.fire(name)
    wait_until(lambda: name in [body["camera"] for body in drill.webhook.received], "the webhook")
    filler.unlink()
    return f"{remark}; notified while full, stored once there was room"


def kill_9(drill, name):
    drill.webhook.stop()
    drill.fire(name)
    drill.program.kill()
    drill.webhook.start()
    drill.program.start()
    time.sleep(8)
    assert drill.program.metrics()["camera_state"][f"{name}/alarm"], "the alarm was forgotten"
    return "killed as it printed the alarm, undelivered; sent after the restart, and still in alarm"


STEPS = [
    *[server_killed, stream_stalled, packets_corrupted, resolution_changed, camera_clock_stepped],
    *[broker_and_webhook_down, disk_full, kill_9, computer_clock_stepped],
]


def run_step(drill, step):
    name = step.__name__
    try:
        remark = step(drill, name)
        drill.check_kept(name)
    except (AssertionError, TimeoutError) as error:
        print(f"| {name.replace('_', ' ')} | FAILED | {error} |", flush=True)
        return False
    print(f"| {name.replace('_', ' ')} | kept | {remark} |", flush=True)
    return True


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--small-disk", help="a folder on a file system that the drill may fill")
    parser.add_argument("--faketime", help="libfaketimeMT.so.1, to step the monitor's clock alone")
    options = parser.parse_args()
    if options.small_disk and shutil.disk_usage(options.small_disk).total > LARGEST_DISK_TO_FILL:
        parser.error("--small-disk is over 1 GB; mount a small tmpfs for it")
    needs = {disk_full: "small_disk", computer_clock_stepped: "faketime"}
    skipped = [step for step, option in needs.items() if not getattr(options, option)]
    with ExitStack() as stack:
        drill = Drill(stack, Path(stack.enter_context(tempfile.TemporaryDirectory())), options)
        print("| Step | Alarm | What happened |\n|---|---|---|")
        passed = [run_step(drill, step) for step in STEPS if step not in skipped]
        status, seconds = drill.program.stop(signal.SIGTERM)
    for step in skipped:
        print(f"Skipped {step.__name__}: it needs --{needs[step].replace('_', '-')}")
    program = drill.program
    alarms, clears = len(program.seen("alarm")), len(program.seen("clear"))
    disturbed = sum(event["camera"] == "bystander" for event in program.events)
    print(
        f"{len(passed)} fires, {alarms} alarms, {clears} all-clears; {disturbed} events on the "
        f"bystander; SIGTERM: exit {status} in {seconds:.1f} s"
    )
    sys.exit(not all(passed) or (alarms, clears, disturbed, status) != (len(passed), 0, 0, 0))


if __name__ == "__main__":
    main()
