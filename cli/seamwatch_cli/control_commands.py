"""The commands for the control room."""

from typing import Annotated

import typer
from typer import Option

from seamwatch_cli.options import DEFAULT_OUT, Moment, OutFolder, Place, SiteFile

commands = typer.Typer()


@commands.command()
def report(
    place: Place = DEFAULT_OUT,
    out: OutFolder = DEFAULT_OUT,
    at: Annotated[
        str | None, Option(metavar="TIME", help="A time in the shift; by default the latest event's.")
    ] = None,
    since: Moment = None,
    until: Moment = None,
) -> None:
    """Write a shift's counts, sizes, alarms, response times and blind time, as HTML and CSV."""
    from seamwatch_cli.commands.report import report

    report(place, out, at, since, until)


@commands.command()
def tags(site: SiteFile) -> None:
    """Print the OPC UA nodes and Modbus registers as CSV."""
    from seamwatch.site import load_site
    from seamwatch_cli.commands.tags import print_tags

    print_tags(load_site(site))


@commands.command("test-alarm")
def raise_test_alarm(
    site: SiteFile,
    camera: Annotated[str, Option(help="The camera's id.")],
    kind: Annotated[str, Option(help="A real kind sets that alarm's own signal, which a PLC may act on.")] = "test",
    seconds: Annotated[int, Option(min=1, max=600)] = 30,
    who: Annotated[str | None, Option(help="For the record; by default your login name.")] = None,
) -> None:
    """Raise a marked alarm that ends by itself, to prove the wiring."""
    from seamwatch.site import load_site
    from seamwatch_cli.commands.raise_test_alarm import raise_test_alarm

    raise_test_alarm(load_site(site), camera, kind, seconds, who)
