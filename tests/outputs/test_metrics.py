from prometheus_client.parser import text_string_to_metric_families

from tests.outputs.rig import Rig, analysis_of, settings_for
from tests.servers.waiting import wait_until


def value(rig, metric, **labels):
    for family in text_string_to_metric_families(rig.metrics().decode()):
        for sample in family.samples:
            if (sample.name, sample.labels) == (f"smoke_monitor_{metric}", labels):
                return sample.value
    return None


def test_metrics_follow_a_camera(tmp_path):
    with Rig(tmp_path) as rig:
        assert value(rig, "events_total", camera="yard", type="alarm") == 0
        assert value(rig, "camera_state", camera="yard", state="clear") == 0
        rig.analysis("yard", analysis_of(), delay_s=0.07)
        rig.raise_("alarm")
        wait_until(lambda: value(rig, "events_total", camera="yard", type="alarm") == 1)
        assert value(rig, "frames_analyzed_total", camera="yard") == 2
        assert value(rig, "smoke_area_ratio", camera="yard", zone="all") == 0.1
        assert value(rig, "decision_delay_seconds_bucket", le="0.05") == 0
        assert value(rig, "decision_delay_seconds_bucket", le="0.1") == 1
        assert value(rig, "camera_up", camera="yard") == 1
        rig.raise_("fault")
        assert value(rig, "camera_up", camera="yard") == 0
        assert value(rig, "camera_state", camera="yard", state="alarm") == 1
        assert value(rig, "smoke_area_ratio", camera="yard", zone="all") is None


def test_names_stay_text_and_removed_cameras_go(tmp_path):
    name = 'a"} 1 \\ склад'
    with Rig(tmp_path, cameras=[name, "yard"]) as rig:
        rig.see(camera=name)
        rig.apply(settings_for(tmp_path, [name]))
        assert value(rig, "frames_analyzed_total", camera=name) == 1
        assert b"yard" not in rig.metrics()


def test_two_monitors_count_apart(tmp_path):
    with Rig(tmp_path / "a", name="east") as east, Rig(tmp_path / "b", name="west") as west:
        east.see()
        assert [value(r, "frames_analyzed_total", camera="yard") for r in (east, west)] == [1, 0]
        assert [value(r, "info", name="east") for r in (east, west)] == [1, None]
