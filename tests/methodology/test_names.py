import csv
import re

import pytest
from genai_prices.data import providers

from methodology import names
from methodology.versions import active_factors, factors_of, find_version
from tests.support.company import SAMPLES

NOT_TEXT = re.compile("image|tts|whisper|transcribe|ocr|moderation|banana|lyria|genie|voice|translate|gpt-live")
MAKERS = ("openai", "anthropic", "google", "mistral", "deepseek", "x-ai", "aws", "azure")


def test_every_spelling_cleans_to_its_canonical_name():
    rows = list(csv.DictReader((SAMPLES / "model_names.csv").read_text().splitlines()))
    assert {row["raw"]: names.clean(row["raw"]) for row in rows} == {row["raw"]: row["canonical"] for row in rows}


@pytest.mark.parametrize(
    ("version", "model", "tier"),
    [
        ("v1.2", "gpt-4o-mini", "small"),
        ("v1.2", "gpt-4o", "medium"),
        ("v1.2", "claude-3-7-sonnet-20250219", "reasoning"),
        ("v1.2", "anthropic/claude-3.7-sonnet", "reasoning"),
        ("v1.2", "gpt-5.4-nano", "large"),
        ("v1.2", "claude-fable-5", None),
        ("v1.3", "gpt-5.4-nano", "small"),
        ("v1.3", "gpt-5.4-mini", "medium"),
        ("v1.3", "claude-fable-5", "large"),
        ("v1.3", "deepseek-r1", "reasoning"),
        ("v1.3", "qwen3.5-397b-a17b", "small"),
        ("v1.3", "llama-3.3-70b", "medium"),
        ("v1.3", "auto", None),
        ("v1.3", "our-own-deployment", None),
    ],
)
def test_a_model_gets_its_tier_or_the_marked_fallback(database, version, model, tier):
    match = factors_of(find_version(version)).match(model)
    assert (match.tier.key, match.is_fallback) == (tier or "medium", tier is None)


def test_todays_models_get_a_tier_without_falling_back(database):
    factors, listed = active_factors(), {provider.id: provider.models for provider in providers}
    for provider, least in {**dict.fromkeys(MAKERS, 0.95), "openrouter": 0.85}.items():
        known = [not factors.match(model.id).is_fallback for model in listed[provider] if not NOT_TEXT.search(model.id)]
        assert sum(known) / len(known) >= least, provider
