"""Passes over many rows, in cache-sized blocks and on several cores.

The blocks and the order of their results never depend on the number of cores, so neither does
any bit of a sum.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats

Part = TypeVar("Part")
Outcome = TypeVar("Outcome")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
THREADS = min(_CORES or 1, 4)  # more threads would mostly wait for the GIL
JOBS_A_THREAD = 4  # each that ends wakes the caller, which then competes for the GIL
BLOCK_CELLS = 400_000  # fits the cache, and is too little for BLAS to start threads of its own
STACK = 500
NARROW = 36
"""Up to this many terms, BLAS is quickest on STACK rows at a time and uses one core for them.
Past it, BLAS spreads its work over the cores by itself."""


def blocks(rows: int, terms: int) -> list[slice]:
    """Split the rows into slices that fit the processor's cache."""
    size = STACK * max(8, BLOCK_CELLS // STACK // (terms + 1))
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]


def mapped(
    work: Callable[[Part], Outcome], parts: Sequence[Part], *, together: bool = True
) -> Iterator[Outcome]:
    """Yield `work(part)` for each part in order, with progress. `together` allows threads."""
    if not together or THREADS == 1 or len(parts) < 4:
        for index, part in enumerate(parts):
            progress.report(index / len(parts))
            yield work(part)
        return
    size = max(2, len(parts) // (JOBS_A_THREAD * THREADS))
    starts = range(0, len(parts), size)

    def job(start: int) -> list[Outcome]:
        with progress.stage(start // size, len(starts)):
            return list(mapped(work, parts[start : start + size], together=False))

    # Threads of its own, so that no pass waits for another's and none outlives a fork.
    pool = ThreadPoolExecutor(THREADS)
    try:
        jobs = [pool.submit(copy_context().run, job, start) for start in starts]
        for pending in jobs:
            yield from pending.result()
    finally:
        pool.shutdown(cancel_futures=True)


def over_blocks(work: Callable[[slice], Outcome], rows: int, terms: int) -> Iterator[Outcome]:
    """Yield `work(block)` for each block of rows in order, on threads if there are few terms."""
    return mapped(work, blocks(rows, terms), together=terms <= NARROW)


def for_blocks(work: Callable[[slice], None], rows: int, terms: int) -> None:
    """Run `work` on each block of rows for its side effect, such as filling an array."""
    for _ in over_blocks(work, rows, terms):
        pass


def per_row(work: Callable[[slice], Floats], rows: int, terms: int) -> Floats:
    """Join the results of `work` on each block of rows into one value for each row."""
    values = np.empty(rows)
    for_blocks(lambda block: values.__setitem__(block, work(block)), rows, terms)
    return values


def _is_narrow(*blocks: Floats) -> bool:
    """Whether these matrices have few enough terms, and enough rows, to multiply in stacks."""
    few = all(block.ndim == 2 and 0 < len(block) <= NARROW for block in blocks)
    return few and blocks[-1].shape[1] >= STACK


def _in_stacks(block: Floats) -> tuple[Floats, Floats]:
    """Views of a block of terms × rows: (stacks, terms, STACK), and the rows that are left."""
    whole = block.shape[1] - block.shape[1] % STACK
    return block[:, :whole].reshape(len(block), -1, STACK).transpose(1, 0, 2), block[:, whole:]


def combinations_of(coefficients: Floats, block: Floats) -> Floats:
    """coefficients @ block, for a block of terms × rows."""
    if not _is_narrow(coefficients, block):
        return coefficients @ block
    found = np.empty((len(coefficients), block.shape[1]))
    for part, out in zip(_in_stacks(block), _in_stacks(found), strict=True):
        np.matmul(coefficients, part, out=out)
    return found


def inner_products(first: Floats, second: Floats) -> Floats:
    """first @ second.T, for blocks of terms × rows."""
    if not _is_narrow(first, second):
        return first @ second.T
    (stacks, rest), (other_stacks, other_rest) = _in_stacks(first), _in_stacks(second)
    return (stacks @ other_stacks.mT).sum(axis=0) + rest @ other_rest.T


def cross_products(block: Floats) -> Floats:
    """block @ block.T, for a block of terms × rows."""
    if len(block) > NARROW or block.shape[1] < STACK:
        return block @ block.T
    # Two unlike operands keep numpy from BLAS's symmetric routine, which is slow on so few terms.
    products = np.empty((len(block),) * 2)
    products[:-1] = inner_products(block[:-1], block)
    products[-1, :-1], products[-1, -1] = products[:-1, -1], np.einsum("i,i", block[-1], block[-1])
    return products
