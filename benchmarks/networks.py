"""All six networks on the lumps test split, after equal CPU time in training."""

from benchmarks.common import folders, use_one_core
from benchmarks.models import milliseconds_a_frame, scores, trained_for
from seamwatch.images import list_images, read_image
from seamwatch_training.networks import RECIPES

MINUTES = 10
SIZE = (224, 128)


def main() -> None:
    use_one_core()
    lumps = folders()[0] / "lumps"
    pictures = [read_image(image) for image in list_images(lumps / "images/test")[::16]]
    print("| `--arch` | Parameters | File | Epochs | Minutes | ms a frame | AP50 | AP50-95 |\n" + "|---" * 8 + "|")
    for arch, recipe in RECIPES.items():
        model, epochs, minutes = trained_for(MINUTES, lumps, arch, SIZE)
        parameters = sum(weights.numel() for weights in recipe.build(1, False).parameters())
        figures = scores(model, lumps)["all"]
        print(
            f"| `{arch}` | {parameters / 1e6:.2f} M | {model.stat().st_size / 1e6:.1f} MB | {epochs:.1f} "
            f"| {minutes:.1f} | {milliseconds_a_frame(model, pictures):.1f} "
            f"| {figures['ap50']} | {figures['ap50_95']} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
