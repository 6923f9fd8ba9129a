"""`seamwatch report`."""

import math
from importlib import resources
from pathlib import Path

import jinja2

from seamwatch.control_settings import Calendar
from seamwatch.errors import SeamwatchError
from seamwatch.histogram import size_histogram
from seamwatch.rule_reasons import REASONS
from seamwatch.sheets import sheet
from seamwatch.site import SITE_SUFFIXES, load_site
from seamwatch.times import SECOND, from_us, now_us
from seamwatch_cli.commands.events import store_at, time_option
from seamwatch_cli.one_process.results import CALENDAR
from seamwatch_cli.report.figures import figures_of, rows
from seamwatch_cli.report.shifts import shift_around
from seamwatch_cli.terminal import say
from seamwatch_storage.store import Selection

MINUTE = 60 * SECOND
MOST_BARS = 48


def report(place: Path, out: Path, at: str | None, since: str | None, until: str | None) -> None:
    calendar, names = _site_facts(place)
    with store_at(place) as store:
        if not (spans := store.camera_spans()):
            raise SeamwatchError(f"{place} holds no events yet")
        newest = max(last for _, last in spans.values())
        start, end = _period(calendar, time_option("--at", at) or newest, since, until)
        cameras = list(dict.fromkeys([*names, *(c for c, (first, _) in spans.items() if first < end)]))
        # An alarm that a run left open ends with that run, and not now.
        reached = max((row.time_us for row in store.progress()), default=now_us())
        figures = figures_of(store, cameras, start, end, reached)
        whole, step = Selection((), (), start, end), 10 * MINUTE * math.ceil((end - start) / MOST_BARS / (10 * MINUTE))
        forward, sizes = store.crossings(whole, step)["forward"], store.sizes(whole)

    def local(time_us: int, form: str) -> str:
        return from_us(time_us).astimezone(calendar.zone).strftime(form)

    template = (resources.files("seamwatch_cli.report") / "page.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, finalize=lambda value: "\N{EN DASH}" if value is None else value)
    html = page.render(
        period=f"{local(start, '%Y-%m-%d %H:%M')} to {local(end, '%Y-%m-%d %H:%M')}, {calendar.zone.key}",
        unfinished=end > now_us(),
        figures=figures,
        names=names,
        reasons=REASONS,
        step_minutes=step // MINUTE,
        times=[local(time, "%H:%M" if step <= 30 * MINUTE else "%m-%d %H:%M") for time in range(start, end, step)],
        forward=forward,
        histogram=size_histogram((size.millimetres, size.lumps) for size in sizes),
    )
    out.mkdir(parents=True, exist_ok=True)
    stem = f"report-{local(start, '%Y%m%d-%H%M')}-{local(end, '%Y%m%d-%H%M')}"
    (out / f"{stem}.html").write_text(html, encoding="utf-8")
    (out / f"{stem}.csv").write_bytes(b"".join(sheet(rows(figures))))
    say(f"Written to {out / stem}.html and .csv")


def _site_facts(place: Path) -> tuple[Calendar, dict[str, str]]:
    if place.suffix.lower() in SITE_SUFFIXES:
        site = load_site(place)
        return site, {camera.id: camera.name or camera.id for camera in site.cameras}
    saved = (place if place.is_dir() else place.parent) / CALENDAR
    return Calendar.model_validate_json(saved.read_bytes()) if saved.exists() else Calendar(), {}


def _period(calendar: Calendar, moment: int, since: str | None, until: str | None) -> tuple[int, int]:
    start, end = time_option("--since", since), time_option("--until", until)
    if start is None and end is None:
        return shift_around(calendar, moment)
    if start is None or end is None or end <= start:
        raise SeamwatchError("give both --since and a later --until, or neither")
    return start, end
