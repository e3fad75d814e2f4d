"""Array types, and work on large arrays a block at a time."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Item = TypeVar("Item")
Result = TypeVar("Result")


def length(vectors: Array) -> Array:
    """Euclidean length along the last axis."""
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`work` on every item, in order, on threads: NumPy releases the interpreter lock."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        return list(pool.map(work, items))


def in_blocks(work: Callable[..., Array], *arrays: Array, rows: int = 4096) -> Array:
    """`work` on blocks of rows, so that its temporaries stay in the cache whatever the input's size."""
    if len(arrays[0]) <= rows:
        return work(*arrays)
    starts = range(0, len(arrays[0]), rows)
    return np.concatenate(in_parallel(lambda start: work(*(a[start : start + rows] for a in arrays)), starts))
