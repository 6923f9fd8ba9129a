"""The product as a stranger installs it: from a wheel, in a new environment, far from the checkout."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from devtools import licences

ROOT = Path(__file__).parents[1]
SOURCE_FOLDERS = [*ROOT.glob("libs/seamwatch"), *ROOT.glob("*/seamwatch_*"), *ROOT.glob("services/*/seamwatch_*")]


def output_of(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    output_of(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    [built] = folder.glob("seamwatch-*-py3-none-any.whl")
    return built


def test_the_wheel_holds_every_source_file_and_the_licence(wheel):
    packed = set(zipfile.ZipFile(wheel).namelist())
    sources = {
        path.relative_to(folder.parent).as_posix()
        for folder in SOURCE_FOLDERS
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert {"seamwatch_detector/models/lumps.onnx", "seamwatch_console/page/main.js", "seamwatch/py.typed"} < sources
    assert sources == {name for name in packed if ".dist-info/" not in name}
    assert any(name.endswith("licenses/LICENSE") for name in packed)


def test_every_package_in_an_image_has_its_licence_listed():
    assert (
        {"av", "asyncua", "psycopg-binary"} < licences.shipped() <= set(re.split(r"[ ,]+", licences.PAGE.read_text()))
    )


def test_the_demo_runs_from_the_wheel_without_torch(wheel, tmp_path):
    python, seamwatch = tmp_path / "env/bin/python", tmp_path / "env/bin/seamwatch"
    output_of(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    output_of(python, "-m", "pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", wheel, cwd=tmp_path)
    installed = {
        item["name"] for item in json.loads(output_of(python, "-m", "pip", "list", "--format=json", cwd=tmp_path))
    }
    assert "seamwatch" in installed and not installed & {"torch", "torchvision", "timm"}

    output_of(seamwatch, "demo", "--no-annotate", cwd=tmp_path)
    found = json.loads((tmp_path / "out/demo/summary.json").read_text())["cameras"]["demo-belt"]
    assert (found["count"]["forward"], found["events"]["retention"], found["events"]["blockage"]) == (10, 4, 1)
    assert "blockage" in output_of(seamwatch, "events", "out/demo", cwd=tmp_path)
    output_of(seamwatch, "report", "out/demo", cwd=tmp_path)

    refused = subprocess.run([seamwatch, "train", ".", "--out", "m.onnx"], cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode == 1 and "[train]" in refused.stderr and "Traceback" not in refused.stderr
