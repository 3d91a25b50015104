"""One estimate, for the API and the calculator. Nothing is stored."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from common.counts import Counts
from common.errors import Refusal
from methodology.factors import Factors
from methodology.methods.base import Method, Overrides

Amount = Annotated[float, Meta(ge=0, le=1e6)]


class Parameters(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Values that override the tables. Intensities are g/kWh."""

    energy_per_token: Amount | None = None
    pue_profile: Literal["efficient", "average", "inefficient"] | None = None
    active_params_b: Amount | None = None
    region_intensity: Amount | None = None
    energy_factor: Amount | None = None
    pue: Annotated[float, Meta(ge=1, le=100)] | None = None


def estimate(
    factors: Factors, method: Method, *, model: str, region: str, counts: Counts, overrides: Overrides
) -> dict[str, Any]:
    if unused := sorted(set(overrides) - set(method.overrides)):
        accepted = ", ".join(method.overrides) or "no parameters"
        raise Refusal(f"The {method.name} method takes {accepted}, and not {', '.join(unused)}.")
    profile = method.profile(factors, model, region, overrides)
    steps: dict[str, Any] = profile.steps(counts) if profile else {}

    def ranged(value: str, low: str, high: str, unit: str) -> dict[str, Any]:
        return {
            "value": steps.pop(value, None),
            "min": steps.pop(low, None),
            "max": steps.pop(high, None),
            "unit": unit,
        }

    if method.name == "sci":
        steps["grams_per_request"] = steps["co2e_kg"] * 1000 / counts.requests if counts.requests else None
    return {
        "energy": ranged("energy_kwh", "energy_low_kwh", "energy_high_kwh", "kWh"),
        "gwp": ranged("co2e_kg", "low_kg", "high_kg", "kgCO2eq"),
        "details": {
            "method": method.name,
            "factor_version": factors.name,
            "model": factors.match(model).name,
            "covered": profile is not None,
            **(profile.facts() if profile else {}),
            **steps,
        },
    }


def removal_cost(factors: Factors, kg: float, currency: str) -> float:
    return kg / 1000 * factors.constant[f"removal_{currency.lower()}"]
