"""Reading totals. The caller says which group each series belongs to, and the database sums the integers."""

from collections.abc import Collection, Mapping
from datetime import UTC, date, datetime
from itertools import chain

import numpy as np

from common.counts import COUNT_NAMES
from common.database import among, fetch
from common.dates import Span
from usage.store.rollups import Integers, Rollup

SUMS = ", ".join(f"CAST(SUM({name}) AS BIGINT)" for name in COUNT_NAMES)
HAS_USAGE = f"{' + '.join(COUNT_NAMES)} > 0"
TAG_BYTES = 4


def _within(source_ids: Collection[int], rollup: Rollup, span: Span | None = None) -> str:
    condition = f"source_id IN ({', '.join(map(str, source_ids)) or 'NULL'}) AND rollup = {rollup.value}"
    return (
        f"{condition} AND period >= {span.start.toordinal()} AND period < {span.end.toordinal()}" if span else condition
    )


def sum_by_group(
    source_ids: Collection[int], rollup: Rollup, span: Span, groups: Mapping[int, int], *, by_period: bool, is_all: bool
) -> Integers:
    """Rows of group, period and the five counts, for the series in `groups`. `is_all` says that none is left out."""
    if not groups or not span.length:
        return np.empty((0, 7), np.int64)
    # The groups travel as a byte string indexed by series id. Unlike a join, that leaves no plan to get wrong.
    ids = np.fromiter(groups, np.int64)
    lowest = int(ids.min())
    tags = np.zeros(int(ids.max()) - lowest + 1, f">u{TAG_BYTES}")
    tags[ids - lowest] = list(groups.values())
    tag = f"substr(%s, CAST((series_id - {lowest}) * {TAG_BYTES} + 1 AS INTEGER), {TAG_BYTES})"
    condition, parameters = _within(source_ids, rollup, span), list[object]([tags.tobytes()])
    if not is_all:
        chosen, parameter = among("series_id", list(groups))
        condition, parameters = f"{condition} AND {chosen}", [*parameters, parameter]
    period, grouping = ("period", "2, 1") if by_period else ("0", "1")
    rows = fetch(f"SELECT {tag}, {period}, {SUMS} FROM usage_total WHERE {condition} GROUP BY {grouping}", parameters)
    numbers = np.fromiter(chain.from_iterable([row[1:] for row in rows]), np.int64, len(rows) * 6).reshape(-1, 6)
    return np.column_stack((np.frombuffer(b"".join([row[0] for row in rows]), f">u{TAG_BYTES}"), numbers))


def tokens_by_source(
    source_ids: Collection[int], rollup: Rollup, span: Span | None = None
) -> dict[int, dict[date, int]]:
    """For each source, the days or months that have usage, and their tokens."""
    tokens = f"CAST(SUM({' + '.join(COUNT_NAMES[1:])}) AS BIGINT)"
    condition = f"{_within(source_ids, rollup, span)} AND {HAS_USAGE}"
    found: dict[int, dict[date, int]] = {source_id: {} for source_id in source_ids}
    for source_id, period, total in fetch(
        f"SELECT source_id, period, {tokens} FROM usage_total WHERE {condition} GROUP BY 1, 2"
    ):
        found[source_id][date.fromordinal(period)] = total
    return found


def months_changed_at(source_ids: Collection[int]) -> dict[date, datetime]:
    """When each month's usage last changed."""
    condition = _within(source_ids, Rollup.PROJECT_MONTH)
    rows = fetch(f"SELECT period, MAX(changed_at) FROM usage_total WHERE {condition} GROUP BY 1")
    return {date.fromordinal(month): datetime.fromtimestamp(at, UTC) for month, at in rows}
