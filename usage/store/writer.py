"""The one write path. Entries and their totals change in one transaction, under their source's lock.

A transaction holds one lock and every row that it touches belongs to that source, so writers cannot deadlock.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import Enum, StrEnum
from typing import Any

import numpy as np
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from common import limits
from common.counts import COUNT_NAMES
from common.database import among, execute, fetch, insert_rows
from common.errors import Conflict, Refusal
from usage.records import UsageRecord
from usage.store.rollups import roll_up
from usage.store.series import SeriesIndex

ENTRY_COLUMNS = ("key", "series_id", "day", *COUNT_NAMES, "import_id", "source_id")
EntryRow = tuple[Any, ...]
KEY, SERIES, DAY, IMPORT = 0, 1, 2, 8
CONTENT, COUNTS, TOKENS = slice(1, 8), slice(3, 8), slice(4, 8)
CHUNK_ROWS = 5_000

LOCK_SOURCE = """
UPDATE usage_source SET last_received_at = %s WHERE id = %s AND deleted_at IS NULL RETURNING epoch,
    (SELECT user_labels FROM accounts_organisation WHERE accounts_organisation.id = organisation_id),
    (SELECT label_salt FROM accounts_organisation WHERE accounts_organisation.id = organisation_id)
"""
TOTAL_COLUMNS = ("rollup", "period", "series_id", *COUNT_NAMES, "source_id", "changed_at")
ADD_TO_TOTAL = "ON CONFLICT (source_id, rollup, period, series_id) DO UPDATE SET changed_at = excluded.changed_at, " + (
    ", ".join(f"{name} = usage_total.{name} + excluded.{name}" for name in COUNT_NAMES)
)


class Merge(StrEnum):
    """What happens when a stored call arrives again with other content."""

    CONFLICT = "conflict"
    LARGEST = "largest"  # for logs that rewrite a call as it streams
    REPLACE = "replace"
    IGNORE = "ignore"  # for rows whose key is their content


class Verdict(Enum):
    COUNTED = 0
    DUPLICATE = 1
    CONFLICT = 2


CONFLICT_REASON = "was already used for a call with other content"


def _size(row: EntryRow) -> tuple[int, ...]:
    """Orders versions of a call, so that the same one wins in whatever order they come."""
    return sum(row[TOKENS]), *row[TOKENS][::-1], -row[DAY]


class Writer:
    def __init__(self, source_id: int, import_id: int, series: SeriesIndex) -> None:
        self.source_id, self.import_id, self.series = source_id, import_id, series

    def entries(self, condition: str, parameters: Sequence[Any]) -> list[EntryRow]:
        sql = f"SELECT {', '.join(ENTRY_COLUMNS)} FROM usage_entry WHERE source_id = %s AND {condition}"
        return fetch(sql, [self.source_id, *parameters])

    def stored(self, keys: list[str]) -> dict[str, EntryRow]:
        condition, parameter = among("key", keys)
        return {row[KEY]: row for row in self.entries(condition, [parameter])}

    def record(
        self, records: Sequence[UsageRecord], merge: Merge = Merge.CONFLICT, *, dry_run: bool = False
    ) -> list[Verdict]:
        """Stores calls, each once. Returns a verdict for each record."""
        if not records:
            return []
        series_ids = self.series.ids({record.labels for record in records})
        stored = self.stored([record.key for record in records])
        latest, changed = dict(stored), {}
        verdicts: list[Verdict] = []
        tail = self.import_id, self.source_id
        for record in records:
            key = record.key
            row = (key, series_ids[record.labels], record.day, record.requests, *record.tokens, *tail)
            old = latest.get(key)
            if record.is_part and verdicts[-1] is Verdict.CONFLICT:
                verdicts.append(Verdict.CONFLICT)
            elif old is None:
                latest[key] = changed[key] = row
                verdicts.append(Verdict.COUNTED)
            elif old[CONTENT] == row[CONTENT]:
                verdicts.append(Verdict.DUPLICATE)
            elif merge is Merge.REPLACE or (merge is Merge.LARGEST and _size(row) > _size(old)):
                latest[key] = changed[key] = row
                verdicts.append(Verdict.DUPLICATE if old[IMPORT] == self.import_id else Verdict.COUNTED)
            else:
                verdicts.append(Verdict.CONFLICT if merge is Merge.CONFLICT else Verdict.DUPLICATE)
        if not dry_run:
            self.swap([row for key, row in stored.items() if key in changed], list(changed.values()))
        return verdicts

    def swap(self, removed: Sequence[EntryRow], added: Sequence[EntryRow]) -> None:
        """Takes entries out and puts others in, and moves the totals by the difference."""
        if removed:
            condition, parameter = among("key", [row[KEY] for row in removed])
            execute(f"DELETE FROM usage_entry WHERE source_id = %s AND {condition}", [self.source_id, parameter])
        if self.import_id:
            displaced = [(*row, self.import_id) for row in removed if row[IMPORT] != self.import_id]
            insert_rows("usage_displaced", (*ENTRY_COLUMNS, "displaced_by"), displaced)
        insert_rows("usage_entry", ENTRY_COLUMNS, added)
        if removed or added:
            self._move_totals([*removed, *added], len(removed))

    def _move_totals(self, rows: list[EntryRow], negated: int) -> None:
        content = np.array([row[CONTENT] for row in rows], np.int64)
        content[:negated, 2:] *= -1
        ids, places = np.unique(content[:, 0], return_inverse=True)
        distinct = ids.tolist()
        known = self.series.describe(distinct)
        parents = np.array([known[series_id][:2] for series_id in distinct], np.int64)[places]
        changes = roll_up(content[:, 0], parents[:, 0], parents[:, 1], content[:, 1], content[:, 2:])
        stamps = np.broadcast_to((self.source_id, int(time.time())), (len(changes), 2))
        try:
            insert_rows("usage_total", TOTAL_COLUMNS, np.hstack((changes, stamps)).tolist(), ADD_TO_TOTAL)
        except IntegrityError:
            raise Refusal(f"A model's monthly total would pass the limit of {limits.TOKENS_PER_TOTAL:,}.") from None


@contextmanager
def writing(source_id: int, *, import_id: int = 0) -> Iterator[Writer]:
    with transaction.atomic():
        locked = fetch(LOCK_SOURCE, [connection.ops.adapt_datetimefield_value(timezone.now()), source_id])
        if not locked:
            raise Conflict("The source has been deleted.")
        yield Writer(source_id, import_id, SeriesIndex(source_id, *locked[0]))
