"""Hand-made statuses behind the real API, gateway and console."""

from contextlib import closing
from types import SimpleNamespace

import pytest
from box_belts import START
from control_rooms import Plc, scada
from helpers import write_site
from playwright.sync_api import expect, sync_playwright

from devtools.browser import launch
from devtools.process import free_port, wait_until
from seamwatch.client import Client
from seamwatch.events import identify
from seamwatch.inputs import Inputs
from seamwatch.site import load_site
from seamwatch.times import SECOND, now_us
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.status_pb2 import CameraStatus
from seamwatch_console.service import console_url, serving_console
from seamwatch_gateway.service import serving_gateway
from seamwatch_storage.api import Backing, start_api
from seamwatch_storage.board import Board
from seamwatch_storage.database import open_sqlite
from seamwatch_storage.evidence.folder import EvidenceFolder
from seamwatch_storage.gallery import Gallery
from seamwatch_storage.store import Store

ODD = "<i>a/b</i>"
LABELS = ["bolt", "person", ODD, "wall"]
expect.set_options(timeout=30_000)


def presence(label, second):
    facts = {"camera": "belt", "kind": "presence", "state": "STATE_RAISED", "time_us": START + second * SECOND}
    return identify(Event(**facts, subject=label, details={"label": label}))


def cannot_tell(rule, reason, second=0):
    facts = {"camera": "belt", "kind": "cannot_tell", "state": "STATE_RAISED", "time_us": START + second * SECOND}
    return identify(Event(**facts, subject=rule, details={"rule": rule, "reason": reason}))


class Room:
    """The API on a board that the test fills."""

    def __init__(self, folder, running):
        self.opcua, self.modbus, self.running = free_port(), free_port(), running
        rules = {"retention": {}, "blockage": {}, "presence": {"labels": LABELS}}
        self.file = write_site(
            folder,
            {"source": "x", "slot": 1, "inputs": ["drive", "acknowledge"], "rules": rules},
            {"id": "crew", "source": "x", "rules": {"mask": {}, "camera_moved": {"enabled": False}}},
            priorities={"presence.bolt": "low"},
            api={"listen": f"127.0.0.1:{free_port()}"},
            console={"listen": f"127.0.0.1:{free_port()}"},
            gateway={
                "opcua": {"listen": f"127.0.0.1:{self.opcua}"},
                "modbus": {"listen": f"127.0.0.1:{self.modbus}", "writers": "127.0.0.1"},
            },
        )
        self.site = site = load_site(self.file)
        self.board, self.inputs = Board(site), Inputs(10)
        self.store = store = running.enter_context(closing(Store(open_sqlite(folder / "events.sqlite"))))
        gallery, evidence = Gallery(self.inputs.post), EvidenceFolder(folder, site.evidence)
        backing = Backing(store, self.board, gallery, evidence, lambda e: store.add([e], None), self.inputs.post)
        self.server = start_api(site, site.api.listen, backing)
        running.callback(self.server.stop, None)
        self.api = running.enter_context(closing(Client(site))).api
        self.heartbeat = 0

    def post(self, alarms=(), ended=(), rules=(), quality="QUALITY_GOOD", camera="belt"):
        """Dated an hour ahead, so that it does not go stale during the test."""
        self.heartbeat, fresh = self.heartbeat + 1, now_us() + 3600 * SECOND
        status = CameraStatus(camera=camera, quality=quality, heartbeat=self.heartbeat, alarms=alarms, rules=rules)
        status.time_us = status.frame_time_us = fresh
        raised = sorted([*alarms, *ended], key=lambda alarm: alarm.time_us)
        for kind, latest in {alarm.kind: alarm for alarm in raised}.items():
            classes = [{"label": a.subject, "latest": a, "sequence": 1} for a in raised if a.kind == "presence" == kind]
            status.annunciations.add(latest=latest, sequence=len(raised), classes=classes)
        self.board.post(status, fresh)

    def act(self, call, label="", **more):
        asked = {"camera": "belt", "kind": "presence", "label": label, "who": "Li", "why": "Seen", "seconds": 60}
        return getattr(self.api, call)(api.AlarmAction(**asked | more))

    def whole(self):
        [whole] = self.api.ListCameras(api.CamerasRequest(cameras=["belt"])).cameras[0].annunciations
        return whole

    def waiting(self):
        whole = self.whole()
        return whole.needs_action, [each.label for each in whole.classes if each.needs_action]

    def gateway(self):
        self.running.enter_context(serving_gateway(self.site))
        plc = Plc(self.modbus)
        self.running.callback(plc.client.close)
        wait_until(lambda: plc.block(0)[0])
        return SimpleNamespace(plc=plc, hmi=self.running.enter_context(scada(self.opcua)))

    def page(self):
        self.running.enter_context(serving_console(lambda: self.site))
        browser = launch(self.running.enter_context(sync_playwright()))
        page, faults = self.running.enter_context(browser).new_page(locale="en-GB"), []
        page.on("pageerror", faults.append)
        self.running.callback(lambda: faults and pytest.fail(str(faults)))
        page.goto(console_url(self.site))
        return page
