"""The grains at which totals are kept. A query reads the coarsest one that can answer it."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from usage.values import EPOCH_ORDINAL

Integers = NDArray[np.int64]
PERIOD_BITS, SERIES_BITS = 20, 40


class Rollup(IntEnum):
    ROUTE_DAY = 0
    ROUTE_MONTH = 1
    PROJECT_MONTH = 2
    USER_DAY = 3
    USER_MONTH = 4


def month_starts(days: Integers) -> Integers:
    months = (days - EPOCH_ORDINAL).astype("datetime64[D]").astype("datetime64[M]")
    return months.astype("datetime64[D]").astype(np.int64) + EPOCH_ORDINAL


def sum_by_key(keys: Integers, counts: Integers) -> tuple[Integers, Integers]:
    """The distinct keys in order, each with the sum of its rows. Keys that sum to nothing are left out."""
    if not len(keys):
        return keys, counts
    order = np.argsort(keys)
    ordered = keys[order]
    starts = np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1])))
    sums = np.add.reduceat(counts[order], starts)
    kept = sums.any(axis=1)
    return ordered[starts][kept], sums[kept]


def roll_up(series: Integers, routes: Integers, projects: Integers, days: Integers, counts: Integers) -> Integers:
    """Changes to entries as changes to totals: rows of rollup, period, series and the five counts."""
    months = month_starts(days)
    grains = {
        Rollup.ROUTE_DAY: (days, routes),
        Rollup.ROUTE_MONTH: (months, routes),
        Rollup.PROJECT_MONTH: (months, projects),
        Rollup.USER_DAY: (days, series),
        Rollup.USER_MONTH: (months, series),
    }
    packed = [(rollup << PERIOD_BITS | period) << SERIES_BITS | ids for rollup, (period, ids) in grains.items()]
    keys, sums = sum_by_key(np.concatenate(packed), np.concatenate([counts] * len(grains)))
    upper, ids = np.divmod(keys, 1 << SERIES_BITS)
    return np.column_stack((*np.divmod(upper, 1 << PERIOD_BITS), ids, sums))
