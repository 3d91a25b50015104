from collections.abc import Mapping
from typing import Any

from django import template

from common import formatting

register = template.Library()

for formatter in (
    formatting.mass,
    formatting.signed_mass,
    formatting.range_or_spend,
    formatting.energy,
    formatting.count,
    formatting.percent,
    formatting.money,
    formatting.plural,
):
    register.filter(formatter.__name__, formatter)


@register.filter
def digits(value: float | None, how_many: int = 3) -> str:
    return formatting.MISSING if value is None else formatting.significant(value, how_many)


@register.filter
def small_money(amount: float, currency: str) -> str:
    """For prices per million tokens, where whole cents would hide the differences."""
    return f"{formatting.CURRENCY_SIGNS[currency]}{formatting.significant(amount, 4 if amount >= 1 else 3)}"


@register.filter
def whole(value: int | None) -> str:
    return formatting.MISSING if value is None else f"{value:,}"


@register.filter
def band(figures: Mapping[str, Any]) -> str:
    return formatting.mass_range(figures["low_kg"], figures["high_kg"])
