"""Inserting many rows of integers and texts, a column at a time."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
import psycopg
from django.db import connection
from numpy.typing import NDArray
from psycopg.adapt import Dumper

from common.database import on_postgres

Column = Sequence[Any] | NDArray[np.int64]
FEW_ROWS = 5  # for these, arrays cost more to plan than they save
BIGINT = psycopg.postgres.types["int8"]


class BigintArray(bytes):
    """PostgreSQL's binary form of an array: printing and parsing the digits would cost a third of the insert."""

    @classmethod
    def of(cls, column: Column) -> "BigintArray":
        items = np.empty(len(column), [("size", ">i4"), ("value", ">i8")])
        items["size"], items["value"] = 8, column
        return cls(struct.pack(">5i", 1, 0, BIGINT.oid, len(column), 1) + items.tobytes())


class AsItIs(Dumper):
    format, oid = psycopg.pq.Format.BINARY, BIGINT.array_oid

    def dump(self, obj: bytes) -> bytes:
        return obj


def insert_columns(table: str, columns: Mapping[str, Column], on_conflict: str = "", **constants: int) -> None:
    """`constants` are columns that have one value in every row."""
    values = list(columns.values())
    if not len(values[0]):
        return
    insert, fixed = f"INSERT INTO {table} ({', '.join([*constants, *columns])})", [f"{n:d}" for n in constants.values()]
    if not on_postgres() or len(values[0]) <= FEW_ROWS:
        rows = list(
            zip(*(column.tolist() if isinstance(column, np.ndarray) else column for column in values), strict=True)
        )
        row = f"({', '.join([*fixed, *['%s'] * len(values)])})"
        with connection.cursor() as cursor:
            if on_postgres():
                cursor.execute(
                    f"{insert} VALUES {', '.join([row] * len(rows))} {on_conflict}",
                    [cell for one in rows for cell in one],
                )
            else:
                cursor.executemany(f"{insert} VALUES {row} {on_conflict}", rows)
        return
    is_text = [isinstance(column[0], str) for column in values]
    sources = ", ".join("json_array_elements_text(%s::json)" if text else "unnest(%b)" for text in is_text)
    parameters = [
        msgspec.json.encode(column).decode() if text else BigintArray.of(column)
        for column, text in zip(values, is_text, strict=True)
    ]
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as binary:
        binary.adapters.register_dumper(BigintArray, AsItIs)
        binary.execute(
            f"{insert} SELECT {', '.join([*fixed, '*'])} FROM ROWS FROM ({sources}) {on_conflict}", parameters
        )


def insert_rows(table: str, names: Sequence[str], rows: Sequence[Sequence[Any]], **constants: int) -> None:
    if rows:
        insert_columns(table, dict(zip(names, zip(*rows, strict=True), strict=True)), "", **constants)
