"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from seamwatch.hardware import Device

Target = Annotated[str, Argument(metavar="SITE.yaml|VIDEO|URL", show_default=False)]
SiteFile = Annotated[Path, Argument(metavar="SITE.yaml", show_default=False)]
Place = Annotated[Path, Argument(metavar="[DIR|SITE.yaml]", help="From `run`, or a cluster's.")]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="Where the results go.")]
OutFile = Annotated[Path, Option("--out", metavar="FILE", help="The file to write.")]
Annotate = Annotated[bool, Option(help="Also write each camera's video with its boxes, line and alarms.")]
DeviceChoice = Annotated[Device | None, Option(help="Where to run the model; overrides the site file.")]
DeviceOrAuto = Annotated[Device, Option(help="Where to run the model.")]
ModelName = Annotated[str, Option(help="A bundled model's name, or an .onnx file.")]
Moment = Annotated[str | None, Option(metavar="TIME", help="Such as 2026-03-01T06:00:00+08:00.")]
DEFAULT_OUT = Path("out")
