"""The Green Software Foundation's SCI, as llm-carbon-calculator applies it: one energy factor for every token."""

from typing import Any, NamedTuple

from common.counts import Counts
from methodology.factors import Factors
from methodology.methods import layered
from methodology.methods.base import Method, Overrides


class Sci(NamedTuple):
    kwh_per_thousand_tokens: float
    pue: float
    grid_g_per_kwh: float

    def steps(self, counts: Counts) -> dict[str, float]:
        energy_kwh = counts.tokens / 1000 * self.kwh_per_thousand_tokens
        before_pue_g = energy_kwh * self.grid_g_per_kwh
        return {"energy_kwh": energy_kwh, "before_pue_g": before_pue_g, "co2e_kg": before_pue_g * self.pue / 1000}

    def facts(self) -> dict[str, Any]:
        return {
            "energy_factor": self.kwh_per_thousand_tokens,
            "pue": self.pue,
            "emission_factor": self.grid_g_per_kwh / 1000,
            "weighted_intensity": self.grid_g_per_kwh,
        }


def profile(factors: Factors, model: str, region: str, overrides: Overrides) -> Sci:
    return Sci(
        overrides.get("energy_factor", factors.constant["sci_energy_factor"]),
        overrides.get("pue", factors.constant["sci_pue"]),
        overrides.get("region_intensity", layered.profile(factors, model, region).grid_kg_per_kwh * 1000),
    )


METHOD = Method(
    name="sci",
    title="SCI",
    origin="Green Software Foundation SCI, as in llm-carbon-calculator",
    boundary="Operational",
    difference=(
        "It gives every token of every model the same small energy, taken from GPT-4o, with nothing for idle "
        "capacity, hardware or training. It is usually the lowest."
    ),
    measures=("energy_kwh", "co2e_kg", "before_pue_g"),
    profile=profile,
    overrides=("energy_factor", "pue", "region_intensity"),
)
