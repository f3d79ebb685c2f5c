"""Notegate and its peers on the same notes, on one core, in one run.

Notegate starts from the simulated rig's two full frames. The peers start from the photograph,
already cropped and scaled. They take turns on each batch of notes, so that a change in the
machine's speed meets all alike. Times are the thread's CPU time.
"""

import os
import time
from contextlib import contextmanager
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from notegate.recognition.inspector import Inspector
from notegate.recognition.pack import Pack
from notegate.simulator.photographs import Photographs
from tests.benchmarks import sets
from tests.benchmarks.peers.keypoints import Keypoints
from tests.benchmarks.peers.networks import Network
from tests.benchmarks.peers.plain_slcrec import KernelSlcrec, PlainSlcrec
from tests.benchmarks.staging import Stage
from tests.benchmarks.table import Row, print_table, show

BATCH = 24
"""So many pairs of frames outgrow any cache: each is read from memory, as a camera's is."""
MOST_GENUINE, MOST_STRANGERS = 200, 120

OURS, PLAIN, KERNELS = "Notegate", "SLCRec, OpenCV and NumPy", "SLCRec, kernels"
FASTER_THAN = {"MobileNetV3-Small": 3, "ResNet-18": 25, "ORB": 25, "SIFT": 25}


class Ours:
    passes = 3

    def __init__(self, name):
        pack = Pack.load(sets.pack_file(name))
        self.stage, self.photographs = Stage(np.random.default_rng(0)), Photographs(pack.sizes)
        self.inspector = Inspector(pack, self.stage.calibration)
        self.inspector.warm_up()

    def shoot(self, path):
        return self.stage.shoot(self.photographs.sheet(path))

    def run(self, shot):
        return self.inspector.inspect(*shot).verdict

    def answer(self, verdict):
        return verdict.denomination, 1.0


class Result(NamedTuple):
    truth: object
    named: object
    score: float
    ms: float


@contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def sample(name):
    """Test notes and strangers, spread evenly over their folders, in a fixed random order."""
    notes = [
        group[index]
        for group, most in [
            (sets.labelled(name, "test"), MOST_GENUINE),
            (sets.strangers(), MOST_STRANGERS),
        ]
        for index in np.linspace(0, len(group) - 1, min(most, len(group))).astype(int)
    ]
    return [notes[index] for index in np.random.default_rng(0).permutation(len(notes))]


def peers_for(name):
    paths, labels = zip(*sets.labelled(name, "enrol"), strict=True)
    pictures = [sets.lying(path) for path in paths]
    return {
        **{
            net: Network(net, pictures, labels, paths) for net in ("MobileNetV3-Small", "ResNet-18")
        },
        **{kind: Keypoints(kind, pictures, labels) for kind in ("ORB", "SIFT")},
        PLAIN: PlainSlcrec(pictures, labels),
        KERNELS: KernelSlcrec(pictures, labels),
    }


def race(name, peers):
    """Each method's results on the set's sample."""
    ours, notes = Ours(name), sample(name)
    results = {method: [] for method in (OURS, *peers)}
    for start in tqdm(range(0, len(notes), BATCH), name, leave=False, disable=None):
        paths, truths = zip(*notes[start : start + BATCH], strict=True)
        results[OURS] += timed(ours, [ours.shoot(path) for path in paths], truths)
        pictures = [sets.lying(path) for path in paths]
        for method, peer in peers.items():
            results[method] += timed(peer, [peer.prepare(p) for p in pictures], truths)
    return results


def timed(method, inputs, truths):
    """A quick method goes over the batch several times, and each note's median counts."""
    seconds, outputs = np.zeros((method.passes, len(inputs))), [None] * len(inputs)
    for row in seconds:
        for index, given in enumerate(inputs):
            started = time.thread_time()
            outputs[index] = method.run(given)
            row[index] = time.thread_time() - started
    return [
        Result(truth, *method.answer(output), 1000 * took)
        for truth, output, took in zip(truths, outputs, np.median(seconds, axis=0), strict=True)
    ]


def median(results):
    """Over the genuine notes."""
    return float(np.median([result.ms for result in results if result.truth]))


def slowest(results):
    """The 99th percentile over all, refused notes and strangers included."""
    return float(np.percentile([result.ms for result in results], 99))


def line(name, method, results):
    genuine = [result for result in results if result.truth]
    right = [result for result in genuine if result.named == result.truth]
    mistakes = [r.score for r in results if r.named and r.named != r.truth]
    # A peer gets, with hindsight, the lowest threshold that stops all its mistakes.
    bar = -np.inf if method == OURS else max(mistakes, default=-np.inf)
    return [
        *(name, method, f"{median(results):.3f}", f"{slowest(results):.3f}"),
        f"{len(right) / len(genuine):.1%}",
        f"{sum(result.score > bar for result in right) / len(genuine):.1%}",
        sum(score > bar for score in mistakes),
    ]


def report(races):
    print_table(
        ["Set", "Method", "Median, ms", "99th, ms", "Named right", "Accepted", "Wrong credits"],
        [line(name, *entry) for name, results in races.items() for entry in results.items()],
    )


def rows():
    with one_core():
        races = {name: race(name, peers_for(name)) for name in ("lkr", "irr")}
    report(races)
    table = []
    for name, results in races.items():
        ours = median(results[OURS])
        table += [
            Row(
                f"`{name}`: frames to verdict, faster than {peer}",
                median(results[peer]) / ours,
                target,
                "x",
                at_least=True,
            )
            for peer, target in FASTER_THAN.items()
        ]
        gain = median(results[PLAIN]) / median(results[KERNELS])
        table += [
            Row(
                f"`{name}`: 99th percentile over the median", slowest(results[OURS]) / ours, 4, "x"
            ),
            Row(f"`{name}`: `slcrec` kernels, faster than plain", gain, 2, "x", at_least=True),
        ]
    return table


if __name__ == "__main__":
    show(rows())
