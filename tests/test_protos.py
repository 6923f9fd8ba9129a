import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_generated_code_is_what_the_protos_give(tmp_path):
    subprocess.run(
        ["make", "-s", "generate", f"PYTHON={sys.executable}", f"GENERATED={tmp_path}"], cwd=ROOT, check=True
    )
    fresh, committed = (
        {path.name: path.read_text() for path in (folder / "seamwatch" / "v1").glob("*_pb2*")}
        for folder in (tmp_path, ROOT / "libs")
    )
    assert fresh
    assert fresh == committed, "run `make protos`"
