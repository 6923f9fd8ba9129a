"""`seamwatch replay`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from kafka.errors import KafkaError

from seamwatch import __version__
from seamwatch.alarm_kinds import ACTION_KINDS
from seamwatch.cluster.clients import Clients, kafka_trouble
from seamwatch.cluster.lookup import Lookup
from seamwatch.cluster.topics import Topics
from seamwatch.errors import SeamwatchError
from seamwatch.events import STATE_NAMES
from seamwatch.site import Camera, Site
from seamwatch.times import SECOND, now_us, rfc3339
from seamwatch.v1.events_pb2 import Event
from seamwatch_cli.audit.comparison import Comparison, compare
from seamwatch_cli.audit.export import export
from seamwatch_cli.audit.history import History, Source, Span
from seamwatch_cli.commands.events import cluster_store, time_option
from seamwatch_cli.terminal import err, say
from seamwatch_detector.model_store import ModelStore, require_classes
from seamwatch_storage.store import Selection

SETTLING = 5 * SECOND
"""A live camera's newest events may not be stored yet, and would look missing."""


def replay(
    site: Site,
    camera: str,
    since: str | None,
    until: str | None,
    source: Source,
    other: Site | None,
    folder: Path | None,
) -> int:
    since_us, until_us = time_option("--since", since), time_option("--until", until)
    if folder and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise SeamwatchError(f"{folder} is not empty: choose another --export")
    settings = _camera_in(other, camera) if other else None
    settings_json = settings.settings_json() if settings else None
    if settings and source == "tracks" and (settings.filters_boxes or site.by_id.get(camera, settings).filters_boxes):
        source = "detections"  # `min_score` and `min_size` act before tracking.
    try:
        with closing(Lookup(Clients(site))) as lookup, cluster_store(site) as store, err.status("replaying"):
            history = History(lookup, Topics(site), camera)
            if settings and source != "frames" and (labels := history.first.detections.labels):
                require_classes({"classes": tuple(settings.classes or ())}, labels, "the logged model")
            span = _span(history, since_us, until_us)
            video = history.frames_around(span) if folder else range(0)
            models = ModelStore.of(site, (other or site).folder)
            recomputed = list(history.recompute(span, source, models, settings_json))
            stored = [
                e
                for e in store.events(Selection([camera], (), span.since_us, span.until_us))
                if _follows_from_the_log(e)
            ]
            comparison = compare(stored, recomputed, same_settings=other is None)
            began = max(span.since_us, history.first.time_us)
            report = [
                f"{camera}, from {source}, {rfc3339(began)} to {rfc3339(span.until_us)}",
                *_version_notes(stored, recomputed),
                *(_what_if(comparison, stored, recomputed) if other else _audit(comparison)),
            ]
            say("\n".join(report))
            if folder:
                events = {"events": stored, "replayed": recomputed}
                export(
                    folder, lambda: (entry.body for entry in history.read_frames(video)), events, history.stamps, report
                )
                say(f"Exported to {folder}")
    except KafkaError as error:
        raise SeamwatchError(kafka_trouble(error)) from None
    return int(comparison.differs)


def _follows_from_the_log(event: Event) -> bool:
    return event.kind not in ACTION_KINDS and event.details.reason != "camera_removed"


def _camera_in(site: Site, camera: str) -> Camera:
    if found := site.by_id.get(camera):
        return found
    raise SeamwatchError(f"the --settings file has no camera {camera!r}")


def _span(history: History, since_us: int | None, until_us: int | None) -> Span:
    first, last = history.first.time_us, history.last.time_us
    end = last + 1 if history.last.HasField("end") else min(last + 1, now_us() - SETTLING)
    span = Span(since_us or 0, end if until_us is None else min(until_us, end))
    if span.until_us <= max(span.since_us, 0 if history.has_expired else first):
        raise SeamwatchError(
            f"nothing was tracked in that range: the log runs from {rfc3339(first)} to {rfc3339(last)}"
        )
    return span


def _version_notes(stored: list[Event], recomputed: list[Event]) -> Iterator[str]:
    if others := {event.versions.software for event in stored} - {__version__}:
        yield f"Note: events were stored by Seamwatch {', '.join(sorted(others))}, and this is {__version__}."
    if recomputed and (others := {event.versions.model for event in stored} - {e.versions.model for e in recomputed}):
        yield f"Note: events were stored with model {', '.join(sorted(others))}, which this replay did not use."


def _audit(comparison: Comparison) -> Iterator[str]:
    yield from (f"missing  {_brief(event)}: recomputed, but not in the database" for event in comparison.missing)
    yield from (f"extra    {_brief(event)}: in the database, but not recomputed" for event in comparison.extra)
    yield from (f"altered  {_brief(event)}: {changes}" for event, changes in comparison.altered)
    yield ", ".join(f"{len(events)} {name}" for name, events in vars(comparison).items())


def _what_if(comparison: Comparison, stored: list[Event], recomputed: list[Event]) -> Iterator[str]:
    changes = [("would have     ", comparison.missing), ("would not have ", comparison.extra)]
    for _, line in sorted((event.time_us, words + _brief(event)) for words, events in changes for event in events):
        yield line
    was, would_be = (Counter(event.kind for event in events if not event.clears) for events in (stored, recomputed))
    yield from (f"{kind}: {was[kind]} stored, {would_be[kind]} with these settings" for kind in sorted(was | would_be))


def _brief(event: Event) -> str:
    words = [rfc3339(event.time_us), event.kind, STATE_NAMES[event.state], event.details.direction, event.id]
    return " ".join(filter(None, words))
