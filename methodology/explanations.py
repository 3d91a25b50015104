"""What the methodology page says, computed from a factor version. No figure in it is typed by hand."""

from typing import Any, NamedTuple

from common.counts import Counts
from common.formatting import CURRENCY_SIGNS
from methodology.constants import CONSTANTS
from methodology.estimates import removal_cost
from methodology.factors import Factors
from methodology.methods import METHODS, ecologits, layered, parameter
from methodology.methods.base import Overrides
from methodology.published import REFERENCES, comparisons

MILLION = 1_000_000
COMMON_MODELS = (
    *("claude-haiku-4-5", "claude-sonnet-5", "claude-opus-5", "gpt-4o-mini", "gpt-4o", "gpt-5.4-nano", "gpt-5.4-mini"),
    *("gpt-5.5", "o3", "gemini-3.5-flash", "gemini-3.1-pro", "mistral-large", "deepseek-r1", "llama-3.3-70b"),
)


class Example(NamedTuple):
    model: str
    counts: Counts
    region: str = ""
    overrides: Overrides = {}


EXAMPLES = {
    "layered": Example("gpt-4o", Counts(1, 750_000, 0, 0, 250_000)),
    "gateway": Example("a declared model", Counts(1, 51, 0, 0, 18), "us-west", {"energy_per_token": 0.0000103}),
    "parameter": Example("mistral-small-3.2-24b", Counts(1, 0, 0, 0, 100_000)),
    "sci": Example("gpt-4o", Counts(1000, 500_000), "", {"region_intensity": 156}),
    "ecologits": Example("gpt-4o", Counts(1000, 750_000, 0, 0, 250_000)),
}
SPEND_EXAMPLE_USD = 18_000


def chain(factors: Factors, model: str, region: str, counts: Counts) -> dict[str, Any]:
    """One model's usage followed from tokens to each layer, for parts/chain.html."""
    profile = layered.profile(factors, model, region)
    return {
        "version": factors.name,
        "match": factors.match(model),
        "grid": factors.grid(region),
        "region": region,
        "counts": counts,
        "profile": profile,
        "steps": profile.steps(counts),
    }


def _worked(factors: Factors, name: str, example: Example) -> dict[str, Any]:
    profile = METHODS[name].profile(factors, example.model, example.region, example.overrides)
    return {
        "method": METHODS[name],
        "example": example,
        "profile": profile,
        "steps": profile.steps(example.counts) if profile else None,
        "constants": constants_of(factors, name),
        "grids": [grid for grid in factors.grids if grid.method == name],
    }


def constants_of(factors: Factors, *methods: str) -> list[dict[str, Any]]:
    rows = (row for row in factors.constants if CONSTANTS[row.key].method in methods)
    return [{"meaning": CONSTANTS[row.key], "value": row.value, "source": row.source} for row in rows]


def _removal_costs(factors: Factors, kg: float) -> list[tuple[str, float]]:
    return [(currency, removal_cost(factors, kg, currency)) for currency in CURRENCY_SIGNS]


def _per_model(factors: Factors) -> list[dict[str, Any]]:
    rows = []
    for model in COMMON_MODELS:
        profile = layered.profile(factors, model)
        kg = [
            profile.steps(Counts(**{name: MILLION}))["layer3_kg"]
            for name in ("uncached_input", "cached_input", "output")
        ]
        grams = [value * 1000 for value in kg]
        rows.append({"match": factors.match(model), "grams": grams, "costs": _removal_costs(factors, kg[-1])})
    return rows


def _parameter_models(factors: Factors) -> list[dict[str, Any]]:
    rows = []
    for row in factors.parameter_models:
        kg = parameter.profile(factors, row.pattern.replace("*", ""), "", {}).steps(Counts(output=MILLION))["co2e_kg"]
        rows.append({"row": row, "grams": kg * 1000, "costs": _removal_costs(factors, kg)})
    return rows


def page_context(factors: Factors) -> dict[str, Any]:
    headline = EXAMPLES["layered"]
    same_tokens = [_worked(factors, name, EXAMPLES["ecologits"]) for name in METHODS]
    regions: dict[str, list[str]] = {}
    for region in factors.regions:
        regions.setdefault(region.grid, []).append(region.name)
    return {
        "factors": factors,
        "band": layered.band_share(factors),
        "chain": chain(factors, headline.model, headline.region, headline.counts),
        "methods": {name: _worked(factors, name, example) for name, example in EXAMPLES.items()},
        "same_tokens": same_tokens,
        "rules": [(tier, [rule for rule in factors.rules if rule.tier == tier.key]) for tier in factors.tiers],
        "size_bands": [tier for tier in factors.tiers if tier.above_active_b is not None],
        "grids": [(grid, regions.get(grid.code, [])) for grid in factors.grids if grid.method == "layered"],
        "per_model": _per_model(factors),
        "parameter_models": _parameter_models(factors),
        "other_constants": constants_of(factors, "spend", "removal", "equivalent"),
        "spend_example": {"usd": SPEND_EXAMPLE_USD, "kg": SPEND_EXAMPLE_USD * factors.constant["spend_kg_per_usd"]},
        "comparisons": comparisons(factors),
        "references": REFERENCES,
        "ecologits_version": ecologits.package_version(),
    }
