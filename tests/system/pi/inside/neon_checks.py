"""Runs on aarch64: the loops that a note's time goes to do their arithmetic on vectors."""

import importlib
import pkgutil
import re

import numba
import pytest

import notegate_kernels
from notegate_kernels.jit import kernel, reads, writes

HOT = ["resample._halve", "resample._sample", "grey._to_grey", "edges._count", "edges._normalise"]
HOT += ["mlp._dense", "mlp._dense_int8", "align._correlate", "warp._warp", "compare._compare"]
HOT += ["colours._pattern", "canny._smooth", "canny._mark_ridges"]

# Only sums count. A loop that works on one number at a time may still move data in vectors.
ARITHMETIC = re.compile(
    r"^\s+([fsu]?(?:add|sub|mul|ml[as]|ab[ads]|adalp|max|min|div|sqrt|cm[eghlt])\w*)"
    r"\s+v\d+\.(?:16b|8b|8h|4h|4s|2d)\b",
    re.MULTILINE,
)
JUMP = re.compile(r"^\s+(?:b\.\w+|b|[ct]bn?z)\s.*?(\.LBB\w+)$", re.MULTILINE)


def vector_sums(function):
    """The NEON arithmetic in a kernel's innermost loops."""
    (assembly,) = function.inspect_asm().values()
    labels = {found[1]: found.start() for found in re.finditer(r"(?m)^(\.LBB\w+):", assembly)}
    spans = [(labels[jump[1]], jump.end()) for jump in JUMP.finditer(assembly)]
    loops = [(start, end) for start, end in spans if start < end]
    inner = [a for a in loops if not any(a != b and a[0] <= b[0] and b[1] <= a[1] for b in loops)]
    return sorted({name for loop in inner for name in ARITHMETIC.findall(assembly, *loop)})


@pytest.fixture(scope="module")
def sums():
    found = {}
    for module in pkgutil.iter_modules(notegate_kernels.__path__):
        full_name = f"notegate_kernels.{module.name}"
        for name, member in vars(importlib.import_module(full_name)).items():
            compiled = numba.extending.is_jitted(member) and member.signatures
            if compiled and member.__module__ == full_name:
                found[f"{module.name}.{name}"] = vector_sums(member)
    print(*(f"\n{name:<36}{' '.join(used) or '-'}" for name, used in found.items()))
    return found


def test_each_hot_kernel_has_a_vector_loop(sums):
    assert [name for name in HOT if not sums[name]] == []


def test_a_loop_that_cannot_use_vectors_is_told_apart():
    @kernel(reads("float32", 1), writes("float32", 1))
    def each_step_needs_the_last(values, out):
        for index in range(1, len(values)):
            out[index] = out[index - 1] * out[index - 1] + values[index]

    assert vector_sums(each_step_needs_the_last) == []
