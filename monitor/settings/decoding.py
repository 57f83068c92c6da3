"""How compressed video is decoded, from files and from cameras alike."""

from typing import Literal

from monitor.settings.fields import Section

HardwareName = Literal["cuda", "qsv", "amf", "drm", "vaapi", "d3d11va", "dxva2", "videotoolbox"]


class DecodingSettings(Section):
    key_frames_only: bool = False
    hardware_decoding: HardwareName | None = None
