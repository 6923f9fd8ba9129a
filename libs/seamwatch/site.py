"""The site file: which cameras there are, and how they are watched."""

import hashlib
import re
from collections import Counter
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote, urlsplit

from pydantic import BeforeValidator, Field, PrivateAttr, ValidationInfo, field_validator, model_validator

from seamwatch.alarm_kinds import ALARM_KINDS, PRESENCE, Priority, scope_name
from seamwatch.control_settings import LAST_SLOT, Calendar, ConsoleSettings, EvidenceSettings, GatewaySettings
from seamwatch.errors import SeamwatchError
from seamwatch.hardware import Device
from seamwatch.server_settings import ApiSettings, ClusterSettings, TlsSettings
from seamwatch.settings import CameraSettings, one_or_many
from seamwatch.strict_yaml import read_yaml
from seamwatch.times import parse_time
from seamwatch.variables import URL_START, expand_variables, resolve_path

SITE_SUFFIXES = (".yaml", ".yml")
LIVE_SCHEMES = ("rtsp", "rtsps", "http", "https")


class Camera(CameraSettings):
    id: str = Field(min_length=1, max_length=100)
    name: str | None = Field(None, max_length=200)
    source: str = Field(min_length=1, repr=False)
    start_time: Annotated[datetime, BeforeValidator(parse_time)] | None = None
    fps: float = Field(25, ge=0.01, le=1000)
    """Of a folder of images, or of a video that states no rate."""
    slot: int | None = Field(None, ge=1, le=LAST_SLOT)
    """Its block of Modbus registers."""
    inputs: Annotated[tuple[Literal["drive", "acknowledge"], ...], BeforeValidator(one_or_many)] = ()
    """What may be written through the gateway."""

    @model_validator(mode="after")
    def _drive_has_its_rule(self) -> Self:
        if "drive" in self.inputs and not self.rules.watches_belt:
            raise ValueError("needs `retention`, `blockage`, `belt` or `speed_advice` for its `drive` input")
        return self

    @field_validator("id")
    @classmethod
    def _is_printable(cls, camera: str) -> str:
        if re.search(r"[\x00-\x1f\x7f-\x9f]", camera):
            raise ValueError("should hold no control characters")
        return camera

    @field_validator("start_time")
    @classmethod
    def _is_plausible(cls, moment: datetime | None) -> datetime | None:
        if moment and not 1970 < moment.year < 3000:
            raise ValueError("should be between the years 1971 and 2999")
        return moment

    @property
    def file_stem(self) -> str:
        """A name for this camera's files that no other camera shares, even where case is ignored."""
        safe = re.sub(r"[^\w-]", "_", self.id.lower())[:50]
        return safe if safe == self.id else f"{safe}-{hashlib.sha256(self.id.encode()).hexdigest()[:8]}"


class Site(Calendar):
    cameras: tuple[Camera, ...] = Field(min_length=1)
    device: Device = "auto"
    batch_size: int = Field(8, ge=1, le=256)
    threads: int | None = Field(None, ge=1, le=256)
    half_precision: bool = True
    tensorrt: bool = True
    decoder: Literal["cpu", "nvdec"] = "cpu"
    max_lag: float = Field(60, ge=1)
    priorities: dict[str, Priority] = Field(default_factory=dict)
    drive_report_seconds: float = Field(10, ge=1, le=600)
    evidence: EvidenceSettings = EvidenceSettings()
    console: ConsoleSettings = ConsoleSettings()
    gateway: GatewaySettings | None = None
    api: ApiSettings = ApiSettings()
    tls: TlsSettings | None = None
    cluster: ClusterSettings = ClusterSettings()
    _folder: Path = PrivateAttr(default_factory=Path)
    _index: tuple[object, dict[str, Camera]] = PrivateAttr((None, {}))

    @field_validator("cameras")
    @classmethod
    def _ids_differ(cls, cameras: tuple[Camera, ...]) -> tuple[Camera, ...]:
        [(camera, uses)] = Counter(camera.id for camera in cameras).most_common(1)
        if uses > 1:
            raise ValueError(f"gives the id {camera!r} to {uses} cameras")
        for slot, uses in Counter(camera.slot for camera in cameras if camera.slot).most_common(1):
            if uses > 1:
                raise ValueError(f"gives the slot {slot} to {uses} cameras")
        return cameras

    @field_validator("priorities")
    @classmethod
    def _name_alarms(cls, priorities: dict[str, Priority], info: ValidationInfo) -> dict[str, Priority]:
        labels = {label for camera in info.data.get("cameras", ()) for label in camera.rules.presence_labels}
        known = [*ALARM_KINDS, *(scope_name(PRESENCE, label) for label in sorted(labels))]
        if unknown := priorities.keys() - known:
            raise ValueError(f"names {min(unknown)!r}, which is none of {', '.join(known)}")
        return priorities

    @field_validator("gateway", mode="before")
    @classmethod
    def _naming_a_server_turns_it_on(cls, gateway: Any) -> Any:
        gateway = gateway or {"opcua": {}}
        return {name: each or {} for name, each in gateway.items()} if isinstance(gateway, dict) else gateway

    @property
    def by_id(self) -> dict[str, Camera]:
        if self._index[0] is not self.cameras:  # A copy with other cameras starts with its original's.
            self._index = self.cameras, {camera.id: camera for camera in self.cameras}
        return self._index[1]

    @property
    def folder(self) -> Path:
        """Where relative paths start."""
        return self._folder

    def path(self, written: str) -> Path:
        return resolve_path(self.folder, expand_variables(written))

    def on(self, device: Device | None) -> "Site":
        return self.model_copy(update={"device": device or self.device})

    def locate(self, camera: Camera) -> Path | str:
        """Return a recording's path, or a live camera's URL with its password."""
        source = expand_variables(camera.source)
        if not (url := URL_START.match(source)):
            return resolve_path(self.folder, source)
        if url[1].lower() not in LIVE_SCHEMES:
            raise SeamwatchError(f"a source URL starts with one of {', '.join(LIVE_SCHEMES)}, not {url[1]}")
        return _with_login_escaped(url[0].lower(), source[url.end() :])


def _with_login_escaped(scheme: str, rest: str) -> str:
    """A `#`, `/` or `?` in a password that was typed as it is would make the user name the host."""
    login, at, place = rest.rpartition("@")
    for url in (scheme + rest, scheme + quote(login, safe=":") + at + place):
        with suppress(ValueError):
            if (parts := urlsplit(url)).hostname and parts.port != 0 and not parts.netloc.endswith(":"):
                return url
    raise SeamwatchError("the source URL should look like rtsp://user:password@host:554/path")


def load_site(path: Path) -> Site:
    site = read_yaml(path, Site)
    site._folder = path.parent
    return site


def site_for(target: str) -> Site:
    """Read a site file, or make a site of one video, folder or URL."""
    if URL_START.match(target):
        return Site(cameras=(Camera(id="camera", source=target),))
    path = Path(target)
    if path.suffix.lower() in SITE_SUFFIXES:
        return load_site(path)
    # A path that is not there may be a mistyped URL, whose password must not become the camera's ID.
    name = "".join(filter(str.isprintable, path.resolve().stem))[:100] if path.exists() else ""
    # Set past validation, which refuses a file name that is not UTF-8.
    return Site(cameras=(Camera(id=name or "camera", source=".").model_copy(update={"source": target}),))
