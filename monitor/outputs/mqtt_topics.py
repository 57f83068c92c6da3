"""What a monitor keeps on an MQTT broker: retained states, and Home Assistant's discovery."""

import json
from collections.abc import Iterable, Mapping

from monitor.outputs.condition import Condition
from monitor.settings.outputs import MqttSettings
from monitor.slugs import slug


class Topics:
    """Every topic and id holds the monitor's name, so that monitors can share a broker."""

    def __init__(self, settings: MqttSettings, monitor_name: str) -> None:
        self._settings = settings
        self._name = monitor_name
        self.root = f"{settings.topic_prefix}/{slug(monitor_name)}"
        self.node = f"smoke_monitor_{slug(monitor_name)}"
        self.status = f"{self.root}/status"
        self.run = f"{self.root}/run"
        self.event = f"{self.root}/event"
        self.home_assistant_status = f"{settings.discovery_prefix}/status"
        self.own_discovery = f"{settings.discovery_prefix}/+/{self.node}/+/config"
        self.own_cameras = f"{self.root}/camera/+/+"

    def camera(self, camera: str, leaf: str) -> str:
        return f"{self.root}/camera/{slug(camera)}/{leaf}"

    def states(self, cameras: Mapping[str, Condition], storage_fault: bool) -> dict[str, str]:
        states = {f"{self.root}/storage_problem": _on_off(storage_fault)}
        for camera, condition in cameras.items():
            alarm = condition.state == "alarm"
            leaves = {
                "smoke": _on_off(alarm),
                "problem": _on_off(condition.faulty),
                "state": condition.state,
                # Home Assistant reads "None" as unknown.
                "area": "None" if condition.area is None else f"{100 * condition.area:.2f}",
                # A blind camera must not read as clear, nor hide the alarm that it last saw.
                "availability": "online" if alarm or condition.area is not None else "offline",
            }
            states |= {self.camera(camera, leaf): value for leaf, value in leaves.items()}
        return states

    def discovery(self, cameras: Iterable[str]) -> dict[str, str]:
        if not self._settings.discovery:
            return {}
        storage = {"device_class": "problem", "state_topic": f"{self.root}/storage_problem"}
        configs = [self._config(None, "binary_sensor", "storage", storage)]
        for camera in cameras:
            seeing = [{"topic": self.status}, {"topic": self.camera(camera, "availability")}]
            smoke = {"device_class": "smoke", "availability": seeing}
            area = {"unit_of_measurement": "%", "state_class": "measurement"}
            entities: list[tuple[str, str, Mapping[str, object]]] = [
                ("binary_sensor", "smoke", smoke),
                ("binary_sensor", "problem", {"device_class": "problem"}),
                ("sensor", "area", area | {"availability": seeing}),
                ("image", "snapshot", {"content_type": "image/jpeg"}),
            ]
            for platform, leaf, keys in entities:
                key = "image_topic" if platform == "image" else "state_topic"
                configs.append(
                    self._config(camera, platform, leaf, {key: self.camera(camera, leaf), **keys})
                )
        return dict(configs)

    def _config(
        self, camera: str | None, platform: str, leaf: str, keys: Mapping[str, object]
    ) -> tuple[str, str]:
        entity = f"{slug(camera)}_{leaf}" if camera else leaf
        # A slug holds no slash, so no two pairs of monitor and camera give the same id.
        device_id = f"{self.node}/{slug(camera)}" if camera else self.node
        config = {
            "name": leaf.capitalize(),
            "unique_id": f"{device_id}/{leaf}",
            "default_entity_id": f"{platform}.{slug(self._name)}_{entity}".replace("-", "_"),
            "availability": [{"topic": self.status}],
            "availability_mode": "all",
            "device": {
                "identifiers": [device_id],
                "name": f"{camera} ({self._name})" if camera else self._name,
                "model": "smoke-monitor",
            },
            "origin": {"name": "smoke-monitor"},
            **keys,
        }
        topic = f"{self._settings.discovery_prefix}/{platform}/{self.node}/{entity}/config"
        return topic, json.dumps(config)


def _on_off(value: bool) -> str:
    return "ON" if value else "OFF"
