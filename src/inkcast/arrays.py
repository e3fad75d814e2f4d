"""Array types, and work on large arrays a block at a time."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]
Item = TypeVar("Item")
Result = TypeVar("Result")
_WORKER = "inkcast"


def length(vectors: Array) -> Array:
    """Euclidean length along the last axis."""
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`work` on every item, in order, on threads: NumPy releases the interpreter lock."""
    if threading.current_thread().name.startswith(_WORKER):  # the cores are already shared out
        return list(map(work, items))
    with _blas().limit(limits=1), ThreadPoolExecutor(min(os.cpu_count() or 1, 4), _WORKER) as pool:
        return list(pool.map(work, items))


def in_blocks(work: Callable[..., Array], *arrays: Array, rows: int = 4096) -> Array:
    """`work`, which gives a row for each row, on blocks of rows, so that its temporaries stay in the cache."""
    if len(arrays[0]) <= rows:
        return work(*arrays)
    first = work(*(array[:2] for array in arrays))  # tells the result's type, and fills caches before the threads race
    result = np.empty_like(first, shape=(len(arrays[0]), *first.shape[1:]))

    def fill(start: int) -> None:
        result[start : start + rows] = work(*(array[start : start + rows] for array in arrays))

    in_parallel(fill, range(0, len(result), rows))
    return result


@cache
def _blas() -> ThreadpoolController:
    """BLAS's own threads only spin while ours fill the cores."""
    return ThreadpoolController()
