"""Array types, and work on large arrays a block at a time."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from inkcast.errors import InputError

Array = NDArray[Any]
Item = TypeVar("Item")
Result = TypeVar("Result")
_WORKER = "inkcast"
_THREADS = min(os.cpu_count() or 1, 4)
_blas_lock = threading.Lock()
_blas_holders: list[Any] = []


def length(vectors: Array) -> Array:
    """Euclidean length along the last axis."""
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))


def run_starts(plates: Array) -> Array:
    """(pixels,): which of (channels, pixels) differ from the one before."""
    return np.concatenate([[True], (plates[:, 1:] != plates[:, :-1]).any(axis=0)])


@contextmanager
def refusing(problem: str, cure: str) -> Iterator[None]:
    """Around arithmetic on what a caller gave: NumPy's errors for None, text, ragged rows and shapes become ours."""
    try:
        yield
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(problem, cure) from error


def numbers_in(given: object, columns: int, problem: str, cure: str) -> Array | None:
    """An array or nested lists as finite (rows, ..., columns); None for what holds no numbers, such as paths."""
    first = given[0] if isinstance(given, list | tuple) and given else given
    if not (isinstance(first, Real | list | tuple) or hasattr(first, "__array__")):
        return None
    with refusing(problem, cure):
        numbers = np.atleast_2d(np.asarray(given, float))
    if numbers.shape[-1] != columns or not numbers.size or not np.isfinite(numbers).all():
        raise InputError(problem, cure)
    return numbers


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`work` on every item, in order, on threads: NumPy releases the interpreter lock."""
    if threading.current_thread().name.startswith(_WORKER):  # the cores are already shared out
        return list(map(work, items))
    with one_blas_thread(), ThreadPoolExecutor(_THREADS, _WORKER) as pool:
        return list(pool.map(work, items))


def in_turn(work: Callable[[Item], Result], items: Iterable[Item], threads: int = _THREADS) -> Iterator[Result]:
    """As `in_parallel`, but each result as it is ready. Few are begun ahead, so a slow disk cannot fill the memory."""
    with one_blas_thread(), ThreadPoolExecutor(threads, _WORKER) as pool:
        begun = deque[Future[Result]]()
        for item in items:
            begun.append(pool.submit(copy_context().run, work, item))
            if len(begun) > threads:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()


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


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads only spin while ours fill the cores, and their number moves the last digits of a result.

    The count is the whole process's, so of calls that overlap, the first lowers it and the last puts it back.
    """
    with _blas_lock:
        _blas_holders.append(_blas_holders[0] if _blas_holders else _aside(lambda: threadpool_limits(1, "blas")))
    try:
        yield
    finally:
        with _blas_lock:
            limit = _blas_holders.pop()
            if not _blas_holders:
                _aside(limit.restore_original_limits)


def _aside(work: Callable[[], Result]) -> Result:
    """On a thread that then ends: threadpoolctl obeys no other thread while the one that set a limit lives."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()
