"""A thread for each camera decodes, while the main thread infers, tracks, judges and stores."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from seamwatch.errors import describe
from seamwatch.hardware import usable_cores
from seamwatch.site import Site
from seamwatch.stopwatch import Stopwatch
from seamwatch.times import SECOND, now_us
from seamwatch.v1.frames_pb2 import End, FrameRecord
from seamwatch.v1.tracks_pb2 import Observation
from seamwatch_cli.annotate import PREVIEW_SIDE
from seamwatch_cli.one_process.channel import Channel
from seamwatch_cli.one_process.results import Results
from seamwatch_detector.batcher import Batcher
from seamwatch_detector.detector import Job, complete_each, prepare
from seamwatch_detector.frame_reader import FrameReader
from seamwatch_detector.model_store import ModelStore
from seamwatch_storage.evidence.recent_footage import RecentFootage

DECODERS_A_CORE = 3
"""Live cameras take turns: with all of them decoding at once, an overloaded main thread would hardly ever run."""


class Pipeline:
    def __init__(
        self,
        channels: list[Channel],
        models: ModelStore,
        results: Results,
        footage: RecentFootage | None,
        site: Site,
    ) -> None:
        self.stopwatch = Stopwatch()
        self._models, self._results, self._footage = models, results, footage
        self._batcher: Batcher[Channel] = Batcher(site.batch_size)
        self._on_gpu = site.decoder == "nvdec"
        self._live_decoders = ThreadPoolExecutor(DECODERS_A_CORE * usable_cores())
        self._running = {channel: threading.Event() for channel in channels}
        """With the flag that stops each one's threads."""

    def run(self, stop: threading.Event, report: Callable[[Channel], None]) -> None:
        """Go on until every camera has ended or `stop` is set. `report` hears of each camera that has moved on."""
        threads = [threading.Thread(target=self._feed, args=pair, daemon=True) for pair in self._running.items()]
        self.stopwatch.start()
        for thread in threads:
            thread.start()
        try:
            while self._running and not stop.is_set():
                batch = [(channel, job) for channel, job in self._batcher.take(0.2) if channel in self._running]
                self._detect(batch)
                for channel, job in batch:
                    if channel in self._running:
                        self._analyse(channel, job)
                for channel in {channel for channel, _ in batch}:
                    report(channel)
        finally:
            self._batcher.close()
            for channel in list(self._running):
                self._end(channel)
            for thread in threads:
                thread.join(timeout=2)

    def _feed(self, channel: Channel, stop: threading.Event) -> None:
        reader = FrameReader(on_gpu=self._on_gpu, lap=self.stopwatch.lap)
        try:
            for record in self.stopwatch.laps("ingest", channel.records(stop)):
                if stop.is_set():
                    return
                if self._footage:
                    self._footage.add(channel.camera.id, record)
                if channel.is_live:
                    for job in self._live_decoders.submit(self._decode, channel, reader, record).result():
                        channel.tally.thinned += self._batcher.put_thinning(channel, job)
                else:
                    for job in self._decode(channel, reader, record):
                        self._batcher.put(channel, job)
        except Exception as error:
            self._batcher.put(channel, Job(Observation(end=End(fault=describe(error))), None))

    def _decode(self, channel: Channel, reader: FrameReader, record: FrameRecord) -> list[Job]:
        jobs = []
        for frame in reader.push(record):
            watched = channel.previews.side_wanted(now_us()) if channel.previews else 0
            side = PREVIEW_SIDE if channel.annotator else watched
            jobs.append(prepare(frame, self._models.for_settings, side, is_watched=watched > 0))
            self.stopwatch.lap("scale")
        return jobs

    def _detect(self, batch: list[tuple[Channel, Job]]) -> None:
        for channel, fault in complete_each(batch).items():
            self._end(channel, describe(fault))
        self.stopwatch.lap("detect")

    def _analyse(self, channel: Channel, job: Job) -> None:
        observation, watch = job.observation, self.stopwatch
        if not observation.time_us and observation.HasField("end"):
            return self._end(channel, observation.end.fault)
        try:
            record = channel.tracker.update(observation)
            watch.lap("track")
            events = channel.rules.update(record)
            watch.lap("rules")
        except Exception as error:
            return self._end(channel, describe(error), trust_state=False)
        channel.store(events, self._results)
        watch.lap("store")
        channel.tally.frames += observation.HasField("detections")
        if channel.is_live:
            channel.tally.longest_delay = max(channel.tally.longest_delay, (now_us() - observation.time_us) / SECOND)
        if channel.previews:
            channel.previews.publish(job)
        if channel.annotator:
            channel.annotator.add(record, events, job.preview)
            watch.lap("annotate")
        if observation.HasField("end"):
            channel.tally.finished = not observation.end.fault
            self._end(channel, observation.end.fault)

    def _end(self, channel: Channel, fault: str = "", *, trust_state: bool = True) -> None:
        if stop := self._running.pop(channel, None):
            stop.set()
            channel.tally.fault = fault
            if trust_state:
                channel.store([], self._results, now=True)
            if channel.annotator:
                channel.annotator.close()
