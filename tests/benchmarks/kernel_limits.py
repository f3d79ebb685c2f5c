"""Where a note's time goes, and how far each hot kernel is from this core's limits.

Kernels are timed in place, on frames that are not in the cache. The memory limit is a kernel's
bytes at the speed of a plain scan. The arithmetic limit is its operations, counted from the source,
at the rate at which the BLAS library issues full vectors. Kernels that branch or gather, and so
have no such count, are only timed.
"""

import sys
import time
import timeit
from collections import defaultdict
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from numba.extending import is_jitted

from tests.benchmarks.side_by_side import BATCH, Ours, one_core, sample
from tests.benchmarks.table import print_table

SHOWN = 10


def shifts(down, across):
    return (2 * down + 1) * (2 * across + 1)


def all_bytes(*arguments):
    return sum(getattr(argument, "nbytes", 0) for argument in arguments)


def sampled_bytes(rails, patch):
    """Two rows of the frame for each of the note's, along its whole length."""
    return 2 * patch.shape[1] * 4 * abs(int(rails[0, 0, -1]) - int(rails[0, 0, 0])) // 256


# From a kernel's arguments: operations times the bytes of the narrowest lane that holds them.
ARITHMETIC = {
    "resample._sample": lambda *given: given[-1][0].size * 58 * 4,
    "edges._count": lambda grey, *_: grey.size * 38 * 2,
    "grey._to_grey": lambda planes, *_: planes[0].size * 7 * 2,
    "align._correlate": lambda _, __, cells, *reach: cells.size * shifts(*reach[:2]) * 2,
    "mlp._dense_int8": lambda _, weights, *__: weights.size * 2,
}
FRAME_READS = {"resample._sample": lambda _, __, rails, *rest: sampled_bytes(rails, rest[-1])}


def rate(amount, action):
    """Per microsecond, at best."""
    return amount / min(timeit.repeat(action, timer=time.thread_time, number=1, repeat=30)) / 1e6


def limits():
    cached, uncached = np.ones(1 << 19, np.uint8), np.ones(1 << 28, np.uint8)
    square = np.ones((512, 512), np.float32)
    return {
        "cache": rate(cached.size, cached.max),
        "memory": rate(uncached.size, uncached.max),
        "arithmetic": rate(4 * len(square) ** 3, lambda: square @ square),
    }


def profile(ours, shots):
    """Each kernel's calls, as (microseconds, arguments)."""
    calls = defaultdict(list)

    def timing(name, kernel):
        def timed(*arguments):
            started = time.thread_time()
            result = kernel(*arguments)
            calls[name].append((1e6 * (time.thread_time() - started), arguments))
            return result

        return timed

    with ExitStack() as stack:
        for path, module in list(sys.modules.items()):
            package, _, short = path.partition(".")
            for name, kernel in list(vars(module).items()) if package == "notegate_kernels" else ():
                if is_jitted(kernel):
                    stack.enter_context(
                        patch.object(module, name, timing(f"{short}.{name}", kernel))
                    )
        for shot in shots:
            ours.run(shot)
    return calls


def line(name, calls, notes, speeds):
    took = sum(us for us, _ in calls)
    cells = [f"`{name}`", f"{len(calls) / notes:.1f}", f"{took / notes:.1f}"]
    if name not in ARITHMETIC:
        return [*cells, "", "", ""]
    level, count = ("memory", FRAME_READS[name]) if name in FRAME_READS else ("cache", all_bytes)
    floor, bound = max(
        (sum(work(*given) for _, given in calls) / speeds[kind], kind)
        for kind, work in [(level, count), ("arithmetic", ARITHMETIC[name])]
    )
    return [*cells, f"{floor / notes:.1f}", bound, f"{took / floor:.1f}x"]


def main():
    ours, speeds = Ours("lkr"), limits()
    print_table([f"{kind}, GB/s" for kind in speeds], [[round(s / 1000) for s in speeds.values()]])
    for title, genuine in [("Genuine notes", True), ("Strangers", False)]:
        paths = [path for path, value in sample("lkr") if bool(value) == genuine][: 2 * BATCH]
        shots = [ours.shoot(path) for path in paths]
        # Of five passes, the one least disturbed.
        passes = [profile(ours, shots) for _ in range(5)]
        calls = min(passes, key=lambda one: sum(us for own in one.values() for us, _ in own))
        hottest = sorted(calls, key=lambda name: -sum(us for us, _ in calls[name]))[:SHOWN]
        print_table(
            [title, "Calls a note", "Mean, µs", "Limit, µs", "Set by", "Over it"],
            [line(name, calls[name], len(shots), speeds) for name in hottest],
        )


if __name__ == "__main__":
    with one_core():
        main()
