import pytest
from hypothesis import settings

from devtools.cameras import PASSWORD, RtspServer
from devtools.clips import four_encodings
from devtools.servers import running_servers
from seamwatch_cli.commands.demo import write_demo_site
from seamwatch_cli.simulator.story import Ride, Story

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
