"""The stride-4 head on small ore, and coal against gangue."""

from benchmarks.common import folders, use_one_core
from benchmarks.models import scores, trained

RUNS = [
    ("rocks", "yolov5s", "160x160", 25),
    ("rocks", "yolov5s-cbam-bifpn", "160x160", 25),
    ("gangue", "swift", "224x128", 25),
    ("gangue", "fasterrcnn-cbam", "160x96", 5),
]


def main() -> None:
    use_one_core()
    for name, arch, size, epochs in RUNS:
        data = folders()[0] / name
        model, record = trained(f"{name}-{arch}", data, "--arch", arch, "--size", size, "--epochs", epochs)
        result = scores(model, data)
        print(f"{name}, {arch} at {size}, {epochs} epochs in {record['minutes']:.1f} min")
        for label, figures in {**result["classes"], "all": result["all"]}.items():
            print(f"  {label}: {figures}", flush=True)


if __name__ == "__main__":
    main()
