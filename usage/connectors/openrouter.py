from collections.abc import Iterator
from datetime import timedelta

from common.dates import Span, midnight, today
from usage.connectors.base import Report, Service, bearer
from usage.connectors.client import Client
from usage.readers.base import each
from usage.readers.openrouter_api import REPORT, convert

PATH = "/api/v1/activity"
HISTORY_DAYS = 30


def probe(client: Client) -> list[str]:
    client.get(PATH, {})
    return [REPORT]


def fetch(client: Client, span: Span, reports: list[str]) -> Iterator[Report]:
    """One reply holds the last 30 completed days. A day that has left it is kept as it was."""
    asked_on = today()
    rows = client.get(PATH, {})["data"]
    oldest = today() - timedelta(days=HISTORY_DAYS)
    # Its clock and ours may differ about the oldest day, so that one is replaced only if it is there.
    has_oldest = any(str(row.get("date")).startswith(str(oldest)) for row in rows if isinstance(row, dict))
    window = span.within(Span(oldest + timedelta(days=not has_oldest), asked_on))
    yield Report(REPORT, window, each(enumerate(rows, start=1), convert), midnight(asked_on))


SERVICE = Service(
    name="openrouter",
    title="OpenRouter",
    key_help="It needs a management key. OpenRouter keeps 30 days; upload its CSV export for older usage.",
    headers=bearer,
    probe=probe,
    fetch=fetch,
    project_names=lambda client: {},
    history_days=HISTORY_DAYS,
)
