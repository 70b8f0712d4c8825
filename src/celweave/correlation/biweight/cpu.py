"""The fast path on a CPU: one pair in each vector lane.

A cell is all the pairs between two panels of genes. The unfinished pairs of a few cells wait in
a queue, and each round takes them through one pass over the samples, a vector at a time. A lane
picks its own two genes out of the panels with a shuffle, so the queue is packed after every round
without moving any samples, and no lane waits for a slower neighbour. New cells keep it full.
"""

from math import ceil

import numpy as np

from celweave.correlation.biweight import arithmetic
from celweave.correlation.biweight.arithmetic import (
    ACCELERATED,
    REWEIGHED,
    RUNNING,
    STATE,
    SUMS,
    Number,
    Numbers,
)
from celweave.correlation.biweight.lanes import (
    WIDTH,
    load,
    load_fields,
    load_one,
    pick,
    select_lanes,
    splat,
    store_fields,
    vectorized,
)
from celweave.correlation.biweight.panels import aligned, to_panels
from celweave.correlation.biweight.tuning import tuning_constant
from celweave.numerics.jit import kernel
from celweave.parallel import spans

_CELL = WIDTH * WIDTH
_ENOUGH = 128  # pairs in the queue, so that the updates of several vectors can overlap
_QUEUE = _ENOUGH + _CELL + WIDTH  # one more cell, and the whole vector that is written at the end
# As one loop, transforming and summing need more than AVX2's 16 registers. There a run of values
# is transformed before it is summed.
_IN_ONE_LOOP = WIDTH == 16
_RUN = (128 if _IN_ONE_LOOP else 16) * WIDTH
_MOST_PLACES = 2**24  # a pair's place in the results is held as a float32
_LANE_NUMBERS = np.arange(WIDTH, dtype=np.float32)

# A column of the queue is a pair: its place, its state and its outcome, and then two sets of notes
# in which each stage of a round leaves its results for the next. These are flat offsets.
_STATE = _QUEUE
_NOTES = _STATE + (STATE + 1) * _QUEUE
_MOVES = _NOTES + REWEIGHED * _QUEUE
_ROWS = _MOVES // _QUEUE + ACCELERATED

# The panels of x and of y, flat; where each cell's panel starts in each; and a panel's length.
_Genes = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]


class CpuSolver:
    """Correlations between rows of scores. NaN is a pair that is left to the exact solver."""

    height = WIDTH

    def __init__(self, scores: np.ndarray, breakdown: float) -> None:
        self.panels, self.breakdown = to_panels(scores, WIDTH), breakdown

    def block(self, rows: slice, columns: slice) -> np.ndarray:
        top, left = rows.start // WIDTH, columns.start // WIDTH
        bottom, right = ceil(rows.stop / WIDTH), ceil(columns.stop / WIDTH)
        first, second = np.mgrid[top:bottom, left:right].reshape(2, -1)
        # The earlier gene is always x, so a pair has one value wherever it is asked for.
        low, high = np.minimum(first, second), np.maximum(first, second)
        keys, cell_of = np.unique(low * len(self.panels) + high, return_inverse=True)
        x_panels, y_panels = np.divmod(keys, len(self.panels))
        cells, _ = solve(self.panels, self.panels, x_panels, y_panels, self.breakdown)
        # The spare columns keep rows from lying a power of two apart, which slows a transpose.
        out = np.empty(((bottom - top) * WIDTH, (right - left + 1) * WIDTH), np.float32)
        _place(cells, cell_of, first - top, second - left, top - left, out)
        return out[
            rows.start - top * WIDTH : rows.stop - top * WIDTH,
            columns.start - left * WIDTH : columns.stop - left * WIDTH,
        ]


def solve_paired(x: np.ndarray, y: np.ndarray, breakdown: float) -> np.ndarray:
    """Each row of scores in x against the same row of y."""
    x_panels, y_panels = to_panels(x, WIDTH), to_panels(y, WIDTH)
    panels = np.arange(len(x_panels))
    cells, _ = solve(x_panels, y_panels, panels, panels, breakdown, diagonal=True)
    return cells[:, :: WIDTH + 1].ravel()[: len(x)]


def solve(
    x: np.ndarray,
    y: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    breakdown: float,
    diagonal: bool = False,
) -> tuple[np.ndarray, int]:
    """The cells of panels x[first[k]] and y[second[k]], and the vector passes that they took.

    With `diagonal`, each gene meets only the gene in its own lane, and the rest is left unset.
    """
    cells = np.empty((len(first), _CELL), np.float32)
    length, passes = x.shape[1] * WIDTH, 0
    settings = diagonal, tuning_constant(breakdown) ** -2, 1 - breakdown
    queue, points = aligned(_ROWS, _QUEUE), aligned(2, _RUN)
    for part in spans(len(cells), _MOST_PLACES // _CELL):
        genes = x.ravel(), y.ravel(), first[part] * length, second[part] * length, length
        passes += _solve(genes, *settings, cells[part].ravel(), queue, points)
    return cells, passes


def _sort_out(outcome: Number, lane: Number, waiting: Number) -> Numbers:
    """Which lanes go on and which have finished; lanes past the end of the queue do neither."""
    real = np.where(lane < waiting, 1, 0)
    return np.where(outcome >= RUNNING, real, 0), np.where(outcome >= RUNNING, 0, real)


_survey, _start = vectorized(arithmetic.survey), vectorized(arithmetic.start)
_transform, _weigh = vectorized(arithmetic.transform), vectorized(arithmetic.weigh)
_accumulate, _reweigh = vectorized(arithmetic.accumulate), vectorized(arithmetic.reweigh)
_accelerate, _forecast = vectorized(arithmetic.accelerate), vectorized(arithmetic.forecast)
_advance, _sorted_out = vectorized(arithmetic.advance), vectorized(_sort_out)
_linear = vectorized(lambda value, slope, offset: value * slope + offset)
_load_state, _load_sums, _load_two = load_fields(STATE), load_fields(SUMS), load_fields(2)
_load_reweighed, _load_moves = load_fields(REWEIGHED), load_fields(ACCELERATED)
_load_pair = load_fields(1 + STATE + 1)
# These kernels allocate nothing, and counting references to their arrays would slow them.
_kernel = kernel(_nrt=False)


@_kernel
def _solve(
    genes: _Genes,
    diagonal: bool,
    scale: float,
    kept: float,
    results: np.ndarray,
    queue: np.ndarray,
    points: np.ndarray,
) -> int:
    cell = waiting = passes = np.intp(0)  # a literal 0 would have each callee compiled twice
    while waiting or cell * _CELL < len(results):
        while waiting < _ENOUGH and cell * _CELL < len(results):
            waiting += _admit(genes, diagonal, scale, kept, cell, queue, waiting)
            cell += 1
        store_fields(queue, waiting, (splat(len(results)),))  # lanes past the end are in no cell
        passes += _sum_samples(genes, queue, waiting, points)
        _update(queue, waiting)
        waiting = _pack(queue, waiting, results)
    return int(passes)


@_kernel
def _admit(
    genes: _Genes, diagonal: bool, scale: float, kept: float, cell: int, queue: np.ndarray, at: int
) -> int:
    """Start a cell's pairs, in the queue from `at` on, and return their number."""
    assert queue.shape[1] == _QUEUE  # here and below, this lets the compiler fix the addresses
    x, y, x_starts, y_starts, length = genes
    x_start, y_start, zero = x_starts[cell], y_starts[cell], splat(0)
    rows, spacing = (1, WIDTH + 1) if diagonal else (WIDTH, 1)
    for row in range(rows):
        totals = (zero, zero, zero, zero)
        for sample in range(0, length, WIDTH):
            xs = load(x, x_start + sample) if diagonal else load_one(x, x_start + sample + row)
            totals = _survey((totals, xs, load(y, y_start + sample), splat(scale)))
        place = splat(cell * _CELL + row * WIDTH)
        places = _linear((load(_LANE_NUMBERS, 0), splat(spacing), place))
        store_fields(queue, at + row * WIDTH, (places,))
        store_fields(queue, _STATE + at + row * WIDTH, _start((totals, splat(scale), splat(kept))))
    return rows * WIDTH


@_kernel
def _sum_samples(genes: _Genes, queue: np.ndarray, waiting: int, points: np.ndarray) -> int:
    """Note each pair's sums, and return the number of vectors that this took."""
    assert (queue.shape[1], points.shape[1]) == (_QUEUE, _RUN)
    x, y, x_starts, y_starts, length = genes
    zero, at, vectors = splat(0), 0, 0
    while at < waiting:
        places, state = load(queue, at), _load_state(queue, _STATE + at)
        first, last = np.uint32(queue[0, at]), np.uint32(queue[0, at + WIDTH - 1])
        cell, row = first // _CELL, first // WIDTH % WIDTH
        # Places stay in order. Until pairs finish, a vector is a whole row, and needs no shuffle.
        whole = last // WIDTH == first // WIDTH
        x_start, y_start = x_starts[cell], y_starts[cell]
        sums = (zero, zero, zero, zero, zero, zero, zero)
        for begin in range(0, length, _RUN):
            run = range(0, min(_RUN, length - begin), WIDTH)
            if whole:
                for k in run:
                    xs, ys = load_one(x, x_start + begin + k + row), load(y, y_start + begin + k)
                    sums = _sum_or_keep(sums, _transform((xs, ys, state)), points, k)
            else:
                rows = _linear((places, splat(1 / WIDTH), zero))
                for k in run:
                    xs = pick(load(x, x_start + begin + k), rows)
                    ys = pick(load(y, y_start + begin + k), places)
                    sums = _sum_or_keep(sums, _transform((xs, ys, state)), points, k)
            if not _IN_ONE_LOOP:
                for k in run:
                    sums = _accumulate((sums, _weigh((_load_two(points, k),))))
        store_fields(queue, _NOTES + at, sums)
        # Lanes of a later cell have read the wrong panels, so the next vector starts with them.
        in_cell = _linear((places, splat(-1), splat((cell + 1) * _CELL)))
        at += WIDTH if whole else select_lanes((places,), in_cell)[1]
        vectors += 1
    return vectors


@kernel(_nrt=False, inline="always")
def _sum_or_keep(sums: Numbers, point: Numbers, points: np.ndarray, at: int) -> Numbers:
    if _IN_ONE_LOOP:
        return _accumulate((sums, _weigh((point,))))
    store_fields(points, at, point)
    return sums


@_kernel
def _update(queue: np.ndarray, waiting: int) -> None:
    """From sums to new states. In short loops, the slow chains of several vectors overlap."""
    assert queue.shape[1] == _QUEUE
    for at in range(0, waiting, WIDTH):
        state, sums = _load_state(queue, _STATE + at), _load_sums(queue, _NOTES + at)
        store_fields(queue, _NOTES + at, _reweigh((state, sums)))
    for at in range(0, waiting, WIDTH):
        state, reweighed = _load_state(queue, _STATE + at), _load_reweighed(queue, _NOTES + at)
        store_fields(queue, _MOVES + at, _accelerate((state, reweighed)))
    for at in range(0, waiting, WIDTH):
        state, reweighed = _load_state(queue, _STATE + at), _load_reweighed(queue, _NOTES + at)
        expected = _forecast((state, reweighed, _load_moves(queue, _MOVES + at)))
        store_fields(queue, _NOTES + at, expected)
    for at in range(0, waiting, WIDTH):
        state, expected = _load_state(queue, _STATE + at), _load_two(queue, _NOTES + at)
        new = _advance((state, _load_moves(queue, _MOVES + at), expected))
        store_fields(queue, _STATE + at, new)


@_kernel
def _pack(queue: np.ndarray, waiting: int, results: np.ndarray) -> int:
    """Move finished pairs to the results and the others to the front, and return how many wait."""
    assert queue.shape[1] == _QUEUE
    going_on = finished = 0
    for at in range(0, waiting, WIDTH):
        pair = _load_pair(queue, at)
        goes_on, ends = _sorted_out((pair[-1], load(_LANE_NUMBERS, 0), splat(waiting - at)))
        ended, count = select_lanes((pair[0], pair[-1]), ends)
        store_fields(queue, _NOTES + finished, ended)
        finished += count
        packed, count = select_lanes(pair[:-1], goes_on)
        store_fields(queue, going_on, packed)
        going_on += count
    places, outcomes = queue[_NOTES // _QUEUE], queue[_NOTES // _QUEUE + 1]
    for at in range(finished):
        results[np.uint32(places[at])] = outcomes[at]
    return going_on


@_kernel
def _place(
    cells: np.ndarray,
    cell_of: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    offset: int,
    out: np.ndarray,
) -> None:
    """Copy cells into a block, whose first row is `offset` panels past its first column."""
    for k in range(len(cell_of)):
        cell, top, left = cells[cell_of[k]], rows[k] * WIDTH, columns[k] * WIDTH
        below = top + offset * WIDTH - left
        for i in range(WIDTH):
            store_fields(out, (top + i) * out.shape[1] + left, (load(cell, i * WIDTH),))
            # Pairs below the diagonal were solved the other way round.
            for j in range(min(below + i, WIDTH)):
                out[top + i, left + j] = cell[j * WIDTH + i]
