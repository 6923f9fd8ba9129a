"""The command line. Each command imports its own code, so that none pays for another's libraries."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from seamwatch import __version__
from seamwatch.errors import SeamwatchError
from seamwatch_cli.terminal import complain, say

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

Device = Literal["auto", "cpu", "cuda"]
Target = Annotated[str, Argument(metavar="SITE.yaml|VIDEO|URL", show_default=False)]
SiteFile = Annotated[Path, Argument(metavar="SITE.yaml", show_default=False)]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="Where the results go.")]
OutFile = Annotated[Path, Option("--out", metavar="FILE", help="The file to write.")]
Annotate = Annotated[bool, Option(help="Also write each camera's video with its boxes, line and alarms.")]
DeviceChoice = Annotated[Device | None, Option(help="Where to run the model; overrides the site file.")]
Moment = Annotated[str | None, Option(metavar="TIME", help="Such as 2026-03-01T06:00:00+08:00.")]
DEFAULT_OUT = Path("out")


def _show_version(asked: bool) -> None:
    if asked:
        say(f"seamwatch {__version__}")
        raise typer.Exit


@app.callback()
def _options(_: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False) -> None:
    """Video analytics for mines: retention, blockage and count events from conveyor cameras."""


@app.command()
def demo(out: OutFolder = DEFAULT_OUT / "demo", annotate: Annotate = True) -> None:
    """Simulate a belt with a stall and a jam, and run the real pipeline on its video."""
    from seamwatch_cli.commands.demo import demo

    raise typer.Exit(demo(out, annotate=annotate))


@app.command()
def run(
    target: Target,
    out: OutFolder = DEFAULT_OUT,
    annotate: Annotate = False,
    device: DeviceChoice = None,
    replace: Annotated[bool, Option("--replace", help="Delete these recordings' earlier events from DIR.")] = False,
) -> None:
    """Run the whole pipeline in one process. On recordings it ends by itself; stop live cameras with Ctrl-C."""
    from seamwatch.site import site_for
    from seamwatch_cli.commands.run import run

    raise typer.Exit(run(site_for(target).on(device), out, annotate=annotate, replace=replace))


@app.command()
def serve(
    service: Annotated[Literal["ingest", "detector", "tracker", "rules", "storage"], Argument(show_default=False)],
    site: SiteFile,
    listen: Annotated[str | None, Option(metavar="HOST:PORT", help="For a tracker or storage.")] = None,
    metrics: Annotated[str | None, Option(metavar="HOST:PORT", help="Serve Prometheus metrics, with no login.")] = None,
    device: DeviceChoice = None,
) -> None:
    """Run one service of the cluster, until SIGTERM or Ctrl-C. Start any number of each."""
    from seamwatch.site import load_site
    from seamwatch_cli.commands.serve import serve

    serve(service, load_site(site).on(device), listen, metrics)


@app.command()
def replay(
    site: SiteFile,
    camera: Annotated[str, Option(help="The camera's id.")],
    since: Moment = None,
    until: Moment = None,
    source: Annotated[
        Literal["tracks", "detections", "frames"], Option("--from", help="What is taken as given.")
    ] = "tracks",
    settings: Annotated[Path | None, Option(metavar="SITE.yaml", help="Try this site file's thresholds.")] = None,
    export: Annotated[Path | None, Option(metavar="DIR", help="Write the video, events and settings here.")] = None,
) -> None:
    """Recompute a camera's events from Kafka, and compare them with those stored. Exits 1 if they differ."""
    from seamwatch.site import load_site
    from seamwatch_cli.commands.replay import replay

    other = load_site(settings) if settings else None
    raise typer.Exit(replay(load_site(site), camera, since, until, source, other, export))


@app.command()
def certificates(
    names: Annotated[list[str], Argument(help="The host names and addresses that clients will use.")],
    out: OutFolder = Path("tls"),
) -> None:
    """Make a site's certificate authority, and a certificate for its servers."""
    from seamwatch_cli.commands.certificates import certificates

    certificates(names, out)


@app.command()
def check(target: Target, out: OutFolder = DEFAULT_OUT / "check", device: DeviceChoice = None) -> None:
    """Validate a site file, try each camera and model, and save a gridded snapshot of each camera."""
    from seamwatch.site import site_for
    from seamwatch_cli.commands.check import check

    raise typer.Exit(check(site_for(target).on(device), out))


@app.command()
def detect(
    images: Annotated[list[Path], Argument(help="Pictures, or folders of them.", show_default=False)],
    out: OutFile,
    model: Annotated[str, Option(help="A bundled model's name, or an .onnx file.")] = "lumps",
    min_score: Annotated[float | None, Option(min=0, max=1, help="By default, the model's threshold.")] = None,
    device: Annotated[Device, Option(help="Where to run the model.")] = "auto",
) -> None:
    """Find the boxes in pictures, and write a line of JSON for each."""
    from seamwatch_cli.commands.detect import detect

    raise typer.Exit(detect(images, out, model, min_score, device))


@app.command()
def track(sequence: Annotated[Path, Argument(help="A folder with seqinfo.ini and det/det.txt.")], out: OutFile) -> None:
    """Run the tracker alone, MOTChallenge in and out, with no look-ahead."""
    from seamwatch_cli.commands.track import track

    track(sequence, out)


@app.command()
def events(
    place: Annotated[Path, Argument(metavar="[DIR|SITE.yaml]", help="From `run`, or a cluster's.")] = DEFAULT_OUT,
    camera: Annotated[list[str] | None, Option(help="Only this camera; may be repeated.")] = None,
    kind: Annotated[list[str] | None, Option(help="Only this kind; may be repeated.")] = None,
    since: Moment = None,
    until: Moment = None,
    active: Annotated[bool, Option("--active", help="Only alarms that have not cleared.")] = False,
    format: Literal["table", "jsonl", "csv"] = "table",
) -> None:
    """Print stored events, in order of time."""
    from seamwatch_cli.commands.events import print_events, selection_of

    print_events(place, selection_of(camera or [], kind or [], since, until), format, active=active)


@app.command()
def train(
    dataset: Annotated[Path, Argument(help="A folder in YOLO's layout, with data.yaml.")],
    out: OutFile,
    arch: Annotated[str, Option(help="The network.")] = "swift",
    epochs: Annotated[int, Option(min=1)] = 60,
    simulated: Annotated[int, Option(min=0, help="Add this many simulated pictures of lumps.")] = 0,
    pretrained: Annotated[bool, Option(help="Start from an ImageNet backbone, downloaded once.")] = True,
    credit: Annotated[str | None, Option(help="The data's source and terms, to be kept in the model.")] = None,
) -> None:
    """Train a model. An interrupted run goes on from its last epoch when it is started again."""
    try:
        from seamwatch_cli.commands.train import train
    except ModuleNotFoundError as missing:
        raise SeamwatchError(f"training needs {missing.name}: in the checkout, run pip install '.[train]'") from None

    train(dataset, out, arch, epochs, simulated, credit, pretrained=pretrained)


def main() -> None:
    # A name that the terminal cannot show must not stop a run.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except SeamwatchError as fault:
        complain(fault)
        sys.exit(1)
    except OSError as error:
        complain(SeamwatchError(f"{error.filename}: {error.strerror}" if error.filename else str(error)))
        sys.exit(1)
