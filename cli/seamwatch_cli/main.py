"""The command line. Each command imports its own code, so that none pays for another's libraries."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from seamwatch import __version__
from seamwatch.errors import SeamwatchError
from seamwatch_cli import control_commands, model_commands
from seamwatch_cli.options import (
    DEFAULT_OUT,
    Annotate,
    DeviceChoice,
    DeviceOrAuto,
    ModelName,
    Moment,
    OutFile,
    OutFolder,
    Place,
    SiteFile,
    Target,
)
from seamwatch_cli.terminal import complain, say

Service = Literal["ingest", "detector", "tracker", "rules", "storage", "gateway", "console"]

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        say(f"seamwatch {__version__}")
        raise typer.Exit


@app.callback()
def _options(_: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False) -> None:
    """Video analytics for mines: jams, counts, sizes, rock and dust masks, from their cameras."""


@app.command()
def demo(
    out: OutFolder = DEFAULT_OUT / "demo",
    annotate: Annotate = True,
    live: Annotated[bool, Option("--live", help="Loop it as a live camera, and open the console.")] = False,
) -> None:
    """Simulate a belt with a stall and a jam, and run the real pipeline on its video."""
    from seamwatch_cli.commands.demo import demo, live_demo

    raise typer.Exit(live_demo(out) if live else demo(out, annotate=annotate))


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
    service: Annotated[Service, Argument(show_default=False)],
    site: SiteFile,
    listen: Annotated[str | None, Option(metavar="HOST:PORT", help="For a tracker, storage or the console.")] = None,
    metrics: Annotated[str | None, Option(metavar="HOST:PORT", help="Serve metrics and probes, with no login.")] = None,
    device: DeviceChoice = None,
) -> None:
    """Run one service of the cluster, until SIGTERM or Ctrl-C. Start any number of each."""
    from seamwatch.site_watch import SiteWatch
    from seamwatch_cli.commands.serve import serve

    serve(service, SiteWatch(site, device), listen, metrics)


@app.command()
def prepare(site: SiteFile) -> None:
    """Migrate the cluster's database and make its topics. The services also do so when they start."""
    from seamwatch.site import load_site
    from seamwatch_cli.commands.prepare import prepare

    prepare(load_site(site))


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
def check(
    target: Target,
    out: OutFolder = DEFAULT_OUT / "check",
    device: DeviceChoice = None,
    seconds: Annotated[float, Option(min=1, max=120, help="How long to watch each camera.")] = 12,
) -> None:
    """Validate a site file, watch each camera for a while, and say which of its rules work there."""
    from seamwatch.site import site_for
    from seamwatch_cli.commands.check import check

    raise typer.Exit(check(site_for(target).on(device), out, seconds))


@app.command()
def detect(
    images: Annotated[list[Path], Argument(help="Pictures, or folders of them.", show_default=False)],
    out: OutFile,
    model: ModelName = "lumps",
    min_score: Annotated[float | None, Option(min=0, max=1, help="By default, the model's threshold.")] = None,
    device: DeviceOrAuto = "auto",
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
    place: Place = DEFAULT_OUT,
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


app.add_typer(control_commands.commands)
app.add_typer(model_commands.commands)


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
