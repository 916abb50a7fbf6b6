"""How often screening quarantines a person's own photos, and how often it catches someone else's.

python -m tests.benchmarks.screening [train]
"""

import sys

import numpy as np

from recognition.enrolment.photos import read_photo
from recognition.enrolment.selection import crop_single_face
from recognition.media.errors import InvalidMediaError
from recognition.media.files import list_files
from recognition.parallel import map_in_threads
from recognition.reference import load_reference
from recognition.vision.pipeline import describe_crop
from recognition.vision.threads import use_one_thread
from recognition.vision.verification import cluster_samples, find_inconsistent_samples, has_many_identities
from tests.benchmarks.research import get_research_directory

DATA_SETS = {
    "train": ["lfw", "fei", "faces94", "muct"],
    "eval": ["lfw", "fei", "muct", "georgia_tech", "orl", "london", "ar", "nuaa"],
}
MAX_PEOPLE, MAX_PHOTOS, TRIAL_COUNT, PORTRAIT_COUNT = 800, 20, 200, 20


def load_samples(directory):
    """(embedding, crop JPEG) pairs, from files spread over all of the person's days."""
    model, paths, samples = load_reference(), list_files(directory), []
    for path in paths[:: -(-len(paths) // MAX_PHOTOS)]:
        try:
            with path.open("rb") as file:
                crop = crop_single_face(read_photo(file), load_reference().locator)
        except InvalidMediaError:
            continue
        samples.append((describe_crop(crop, model.locator, model.gradients), crop.jpeg))
    return samples


def label_samples(samples):
    embeddings, jpegs = zip(*samples, strict=True)
    return cluster_samples(load_reference().gradients, np.array(embeddings), jpegs)


def find_quarantined(samples):
    return find_inconsistent_samples(label_samples(samples), np.zeros(len(samples), bool))


def draw_items(rng, items, count):
    return [items[index] for index in rng.permutation(len(items))[:count]]


def measure_rates(people):
    rng = np.random.default_rng(0)
    own = np.concatenate([find_quarantined(samples) for samples in people])
    owners = [samples for samples in people if len(samples) >= 4] or people
    caught, skipped = [], []
    for _ in range(TRIAL_COUNT):
        [owner] = draw_items(rng, owners, 1)
        [other] = draw_items(rng, [samples for samples in people if samples is not owner], 1)
        caught.extend(find_quarantined(draw_items(rng, owner, 8) + draw_items(rng, other, 2))[-2:])
        portraits = [samples[0] for samples in draw_items(rng, people, PORTRAIT_COUNT)]
        skipped.append(has_many_identities(label_samples(portraits)))
    return (
        f"{len(people):4} people: own photos held {own.mean():4.0%} of {len(own):4}, "
        f"another person's 2 held {np.mean(caught):4.0%}, directory of portraits skipped {np.mean(skipped):4.0%}"
    )


def main():
    use_one_thread()
    split = sys.argv[1] if sys.argv[1:] else "eval"
    for name in DATA_SETS[split]:
        directories = sorted(
            path for path in (get_research_directory() / "faces" / split / name).iterdir() if path.is_dir()
        )
        people = [samples for samples in map_in_threads(load_samples, directories[:MAX_PEOPLE]) if len(samples) >= 2]
        print(f"{name:13}", measure_rates(people), flush=True)


if __name__ == "__main__":
    main()
