import time
from contextlib import closing

import grpc
import pytest
from hypothesis import settings

from devtools.cameras import PASSWORD, RtspServer
from devtools.clips import four_encodings
from devtools.process import free_port
from devtools.servers import running_servers
from seamwatch.inputs import Inputs
from seamwatch.site import Site
from seamwatch.v1.api_pb2_grpc import SeamwatchStub
from seamwatch_cli.commands.demo import write_demo_site
from seamwatch_cli.simulator.story import Ride, Story
from seamwatch_storage.api import Backing, start_api
from seamwatch_storage.board import Board
from seamwatch_storage.database import migrate, open_postgresql, open_sqlite
from seamwatch_storage.evidence.folder import EvidenceFolder
from seamwatch_storage.gallery import Gallery
from seamwatch_storage.store import Store

CAMERAS = [{"id": "a", "source": "x"}, {"id": "b", "source": "x"}]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def film(story, path):
    for _ in story.film(path):
        pass
    return path


@pytest.fixture(scope="session")
def demo_clip(tmp_path_factory):
    """21 s: ten lumps, four stalls and one blockage."""
    return write_demo_site(tmp_path_factory.mktemp("demo")).with_name("demo-belt.mp4")


@pytest.fixture(scope="session")
def flow_clip(tmp_path_factory):
    """6 s that loop well: three lumps pass."""
    story = Story((Ride(2.0, 0.1), Ride(3.0, -0.2), Ride(4.0, 0.0)), seconds=6, speed=1.0, seed=3)
    return film(story, tmp_path_factory.mktemp("flow") / "flow.mp4")


@pytest.fixture(scope="session")
def stuck_clip(tmp_path_factory):
    """4 s in which one lump never moves."""
    story = Story((Ride(0, 0.0, along=-0.4, stuck_for=99),), seconds=4, seed=3)
    return film(story, tmp_path_factory.mktemp("stuck") / "stuck.mp4")


@pytest.fixture(scope="session")
def servers():
    with running_servers() as running:
        yield running


@pytest.fixture(scope="session")
def encodings(demo_clip):
    """The demo's clip as four cameras would send it."""
    return four_encodings(demo_clip)


@pytest.fixture
def rtsp(tmp_path, monkeypatch):
    monkeypatch.setenv("CAMERA_PASSWORD", PASSWORD)
    with RtspServer(tmp_path) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def engine(request, tmp_path):
    if request.param == "sqlite":
        return open_sqlite(tmp_path / "events.sqlite")
    engine = open_postgresql(request.getfixturevalue("servers").new_cluster(f"api-{time.time_ns()}")["database"])
    migrate(engine)
    return engine


@pytest.fixture
def store(engine):
    with closing(Store(engine)) as opened:
        yield opened


@pytest.fixture
def board():
    return Board(Site(cameras=CAMERAS))


@pytest.fixture
def client(store, board, tmp_path):
    site, address = Site(cameras=CAMERAS), f"127.0.0.1:{free_port()}"
    inputs, evidence = Inputs(10), EvidenceFolder(tmp_path, site.evidence)
    backing = Backing(store, board, Gallery(inputs.post), evidence, lambda event: store.add([event], None), inputs.post)
    server = start_api(site, address, backing)
    with grpc.insecure_channel(address) as channel:
        yield SeamwatchStub(channel)
    server.stop(None).wait()
