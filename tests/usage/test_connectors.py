import time
from datetime import date, timedelta

import pytest

from common.dates import DAY, Span, today
from tests.support.company import text_of
from tests.support.loopback import Failure
from tests.support.providers import KEY, Row
from usage.models import Connector
from usage.tasks import sweep

HISTORY = Span(date(2025, 11, 20), date(2027, 1, 15))


def connect(company, provider, start="2026-11-01", **fields):
    return company.submit("sources/connect/", **{"provider": provider, "key": KEY, "history_start": start, **fields})


def later(clock, **how_long):
    clock.shift(timedelta(**how_long))
    sweep()


def failing(when, status, times=10**6, **headers):
    left = iter(range(times))

    def hook(request):
        if when(request) and next(left, None) is not None:
            raise Failure(status, **headers)

    return hook


def test_openai_backfills_both_reports_and_names_its_projects(acme, providers):
    providers.rows = [Row(day) for day in HISTORY.days()] + [Row(date(2026, 3, 5), "text-embedding-3-small", "p_2")]
    connect(acme, "openai", start="2025-11-01")
    n = HISTORY.length
    assert acme.counts() == (10 * n + 10, 1000 * n + 1600, 500 * n, 100 * n, 200 * n)
    assert acme.by("project") == {"Search": 200 * n, "Support": 0}
    assert "Healthy" in acme.read("sources/")


def test_anthropic_reads_each_day_from_one_endpoint_only(acme, providers, clock):
    providers.rows = [Row(day, "claude-sonnet-5") for day in HISTORY.days()]
    connect(acme, "anthropic", start="2025-11-01")
    later(clock, days=3)
    assert acme.by("day") == {str(day): 200 for day in HISTORY.days()}
    assert (acme.counts(month="2025-12").requests, acme.counts(month="2026-12").requests) == (0, 310)
    assert list(acme.by("project")) == ["Search"]


def test_anthropic_without_analytics_uses_the_legacy_report(acme, providers):
    providers.rows, providers.hook = [Row(date(2026, 12, 5))], failing(lambda request: "analytics" in request.path, 400)
    connect(acme, "anthropic")
    assert acme.counts() == (0, 1000, 500, 100, 200)


def test_openrouter_keeps_the_days_that_leave_its_window(acme, providers, clock):
    providers.rows = [Row(day) for day in HISTORY.days()]
    connect(acme, "openrouter")
    assert acme.counts().output == 30 * 200
    later(clock, days=10)
    assert acme.counts().output == 30 * 200


@pytest.mark.parametrize("provider", ["openai", "anthropic", "openrouter"])
def test_a_wrong_key_is_refused_when_entered_and_never_shown(acme, providers, provider):
    page = connect(acme, provider, key="sk-wrong-key")
    assert "refused the key" in text_of(page)
    assert b"sk-wrong-key" not in page.content
    assert not Connector.everywhere.exists()


def test_a_key_is_stored_encrypted_and_each_account_has_its_own_source(acme, providers, caplog):
    providers.rows = [Row(date(2026, 12, 5))]
    pages = [connect(acme, "openai"), connect(acme, "openai", name="openai-eu"), acme.get("settings/activity/")]
    assert acme.by("source") == {"openai": 200, "openai-eu": 200}
    assert KEY not in str([list(Connector.everywhere.values()), [page.content for page in pages], caplog.text])


def test_polls_are_hourly_and_revisions_are_reconciled_daily(acme, providers, clock):
    providers.rows = [Row(date(2026, 12, 1)), Row(date(2026, 12, 2)), Row(today())]
    connect(acme, "openai")
    providers.rows = [Row(date(2026, 12, 1), output=150), Row(today(), output=300)]
    later(clock, minutes=30)
    assert acme.by("month") == {"2026-12": 400, "2027-01": 200}
    later(clock, minutes=31)
    assert acme.by("month") == {"2026-12": 400, "2027-01": 300}
    later(clock, days=1)
    assert acme.by("month") == {"2026-12": 150, "2027-01": 300}


def test_a_sync_that_fails_halfway_loses_and_doubles_nothing(acme, providers, clock):
    days = Span(date(2026, 12, 1), today())
    providers.rows = [Row(day) for day in days.days()]
    connect(acme, "openai")
    providers.rows = [Row(day, output=300) for day in days.days()]
    providers.hook = failing(lambda request: request.get("page") == "20", 500, Retry_After=0)
    later(clock, days=1)
    assert acme.counts().output == 200 * days.length
    assert "OpenAI is having trouble" in acme.read("sources/")
    providers.hook = lambda request: None
    later(clock, minutes=5)
    assert acme.counts().output == 300 * days.length


def test_a_short_retry_after_is_waited_out(acme, providers, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    providers.rows, providers.hook = [Row(today() - DAY)], failing(lambda one: one.get("page"), 429, 2, Retry_After=7)
    connect(acme, "openai")
    assert (waits, acme.counts().output) == ([7, 7], 200)


def test_a_long_retry_after_holds_back_the_next_attempt(acme, providers, clock):
    providers.rows, providers.hook = [Row(today())], failing(lambda one: one.get("page"), 429, 1, Retry_After=7200)
    connect(acme, "openai")
    asked = len(providers.requests)
    later(clock, minutes=119)
    assert len(providers.requests) == asked
    later(clock, minutes=2)
    assert acme.counts().output == 200


def test_admins_are_told_once_when_a_connector_keeps_failing(acme, providers, clock, mailoutbox):
    connect(acme, "openai")
    providers.hook = failing(lambda request: True, 401)
    for _ in range(8):
        later(clock, hours=2)
    assert [mail.subject for mail in mailoutbox] == ["openai keeps failing to sync"]


def test_a_redirect_is_not_followed(acme, providers):
    providers.hook = failing(lambda request: True, 302, Location=f"{providers.url}/elsewhere")
    assert "HTTP 302" in text_of(connect(acme, "openrouter"))
    assert [request.path for request in providers.requests] == ["/api/v1/activity"]
