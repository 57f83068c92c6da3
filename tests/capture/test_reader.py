from monitor.capture.live_source import LiveSource
from monitor.capture.reader import CaptureThread, retry_delay_s
from monitor.capture.stream import LoginRefusedError
from monitor.errors import SourceError
from tests.servers.waiting import wait_until


def test_retries_back_off_to_a_limit_and_spare_a_cameras_login():
    delays_s = [retry_delay_s(failures, SourceError()) for failures in (0, 1, 2, 3, 10**6)]
    assert delays_s[0] < delays_s[1] < delays_s[2] < delays_s[3] < delays_s[4] <= 5
    assert retry_delay_s(0, LoginRefusedError()) > 3
    assert 45 < retry_delay_s(10**6, LoginRefusedError()) <= 60


def test_it_outlives_any_error_and_logs_each_cause_once(monkeypatch, caplog):
    class Flaky(LiveSource):
        errors = iter([SourceError("down"), SourceError("down"), ValueError("bug")])

        def arrivals(self, stop):
            if error := next(self.errors, None):
                raise error
            yield "picture"
            stop.wait()

    monkeypatch.setattr("monitor.capture.reader._FIRST_RETRY_S", 0.001)
    arrived = []
    thread = CaptureThread("yard", Flaky(), arrived.append)
    thread.start()
    wait_until(lambda: arrived)
    thread.stop()
    thread.join()
    assert (thread.outage, thread.reconnects) == (None, 1)
    assert [record.message for record in caplog.records if record.levelname == "WARNING"] == [
        "yard: down",
        "yard: reading failed (ValueError); see the log",
    ]
