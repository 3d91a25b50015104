"""The footprint as the API, the `report` command and exports give it."""

from dataclasses import replace
from typing import Any, NamedTuple

from methodology.methods import HEADLINE, METHODS, ecologits
from methodology.methods.base import Method
from receipts.books import Books
from receipts.figures import Figures, public, ratio
from receipts.query import Query


def rows_by(books: Books, query: Query, by: str) -> dict[str, Figures]:
    """Periods in order; anything else largest first."""
    if by == "day":
        return {day.isoformat(): figures for day, figures in books.by_period(query, "day").items()}
    if by == "month":
        return {f"{month:%Y-%m}": figures for month, figures in books.by_period(query, "month").items()}
    grouped = books.by(query, by)
    return grouped.rows(grouped.ranking())


def footprint(books: Books, query: Query, by: str | None = None) -> dict[str, Any]:
    rows = rows_by(books, query, by) if by else {}
    result = {
        "from": query.span.start,
        "to": query.span.last,
        "method": query.method.name,
        "factor_versions": books.versions(query.span),
        "provisional": books.is_provisional(query.span),
        "totals": public(books.totals(query)),
        "rows": [{"key": key, **public(figures)} for key, figures in rows.items()],
    }
    if books.ledger.open_overlaps(query.span):
        result["lower_reading"] = public(books.totals(query, nest_open=True))
    if query.method is ecologits.METHOD:
        result["ecologits_version"] = ecologits.package_version()
    return result


class Comparison(NamedTuple):
    method: Method
    figures: Figures
    covered_share: float
    # The headline for just the usage that this method covers, which is the only fair thing to set beside it.
    headline_kg: float

    @property
    def is_complete(self) -> bool:
        return self.covered_share > 1 - 1e-12

    @property
    def times_headline(self) -> float | None:
        return None if self.figures["co2e_kg"] is None else ratio(self.figures["co2e_kg"], self.headline_kg)


def compare_methods(books: Books, query: Query) -> list[Comparison]:
    headline_kg = books.cells(replace(query, method=HEADLINE)).column("co2e_kg")
    comparisons = []
    for method in METHODS.values():
        cells = books.cells(replace(query, method=method))
        figures, is_covered = cells.total(), cells.column("covered_tokens") > 0
        comparisons.append(
            Comparison(method, figures, figures.get("covered_share", 1.0), float(headline_kg[is_covered].sum()))
        )
    return comparisons


def spread(comparisons: list[Comparison]) -> Figures:
    """From the lowest to the highest of the methods that cover all of the usage."""
    complete = [comparison.figures["co2e_kg"] for comparison in comparisons if comparison.is_complete]
    return {"low_kg": min(complete), "high_kg": max(complete), "methods": len(complete)}


def cross_checks(comparisons: list[Comparison]) -> list[dict[str, Any]]:
    """The other methods, as a signed document keeps them."""
    return [
        {
            "method": one.method.name,
            "title": one.method.title,
            "boundary": one.method.boundary,
            **{name: one.figures[name] for name in ("co2e_kg", "low_kg", "high_kg")},
            "covered_share": one.covered_share,
            "headline_kg_for_covered": one.headline_kg,
            "package_version": ecologits.package_version() if one.method is ecologits.METHOD else None,
        }
        for one in comparisons
        if one.method is not HEADLINE
    ]
