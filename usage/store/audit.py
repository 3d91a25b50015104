"""Proves that the totals equal the entries that they were built from."""

from itertools import chain

import numpy as np

from common.counts import COUNT_NAMES
from common.database import fetch, snapshot
from usage.models import Source
from usage.store.rollups import roll_up
from usage.store.totals import HAS_USAGE, SUMS


def wrong_totals(source: Source) -> int:
    """How many rows of totals, at any grain, are wrong, missing or extra."""
    with snapshot():
        summed = fetch(
            f"SELECT series_id, route_id, project_series_id, day, {SUMS} FROM usage_entry entry "
            "JOIN usage_series series ON series.id = series_id WHERE entry.source_id = %s GROUP BY 1, 2, 3, 4",
            [source.pk],
        )
        stored = fetch(
            f"SELECT rollup, period, series_id, {', '.join(COUNT_NAMES)} FROM usage_total "
            f"WHERE source_id = %s AND ({HAS_USAGE} OR {' OR '.join(f'{name} < 0' for name in COUNT_NAMES)})",
            [source.pk],
        )
    entries = np.fromiter(chain.from_iterable(summed), np.int64).reshape(-1, 9)
    expected = roll_up(entries[:, 0], entries[:, 1], entries[:, 2], entries[:, 3], entries[:, 4:])
    return len({row[:3] for row in set(map(tuple, expected.tolist())) ^ set(stored)})
