"""OpenAI, Anthropic and OpenRouter, enforcing the keys, parameters and limits that they document."""

from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from common.dates import DAY, Span, midnight, today
from tests.support.loopback import Loopback, require

KEY = "sk-admin-0123456789abcdef"
PROJECTS = {"p_1": "Search", "p_2": "Support"}


class Row(NamedTuple):
    day: date
    model: str = "gpt-4o"
    project: str = "p_1"
    requests: int = 10
    uncached: int = 1000
    read: int = 500
    written: int = 100
    output: int = 200


def _page(items, request, size):
    start = int(request.get("page", 0))
    has_more = start + size < len(items)
    return {
        "data": items[start : start + size],
        "has_more": has_more,
        "next_page": str(start + size) * has_more or None,
    }


def _anthropic_usage(row):
    return {
        "uncached_input_tokens": row.uncached,
        "cache_read_input_tokens": row.read,
        "cache_creation": {"ephemeral_5m_input_tokens": row.written, "ephemeral_1h_input_tokens": 0},
        "output_tokens": row.output,
    }


class FakeProviders(Loopback):
    """`hook` sees each request first, and may raise a Failure. Pages are short, so that paging is always needed."""

    def __init__(self):
        self.rows, self.hook, self.page_size = [], lambda request: None, 10

    def on(self, day):
        return [row for row in self.rows if row.day == day]

    def answer(self, request):
        self.hook(request)
        if request.path.startswith("/v1/organizations/"):
            require(request.headers["x-api-key"] == KEY, 401, f"invalid key {request.headers['x-api-key']}")
            require(request.headers["anthropic-version"])
        else:
            require(request.headers["Authorization"] == f"Bearer {KEY}", 403, f"{request.headers['Authorization']}?")
        routes = {
            "/v1/organization/usage/completions": self.openai,
            "/v1/organization/usage/embeddings": self.openai,
            "/v1/organization/projects": self.names,
            "/v1/organizations/workspaces": self.names,
            "/v1/organizations/analytics/usage": self.analytics,
            "/v1/organizations/usage_report/messages": self.legacy,
            "/api/v1/activity": self.openrouter,
        }
        require(request.path in routes, 404)
        return routes[request.path](request)

    def names(self, request):
        after = request.get("after") or request.get("after_id") or ""
        first, *rest = [project for project in PROJECTS if project > after]
        return {"data": [{"id": first, "name": PROJECTS[first]}], "has_more": bool(rest), "last_id": first}

    def openai(self, request):
        limit, groups = int(request.get("limit", 7)), request.query.get("group_by[]", [])
        require(request.get("start_time") and request.get("bucket_width", "1d") == "1d" and limit <= 31)
        start, end = (
            datetime.fromtimestamp(int(request.get(name, midnight(today() + DAY).timestamp())), UTC).date()
            for name in ("start_time", "end_time")
        )
        is_embeddings = request.path.endswith("embeddings")

        def result(row):
            inclusive = {"input_tokens": row.uncached + row.read + row.written, "num_model_requests": row.requests}
            more = {
                "output_tokens": row.output,
                "input_cached_tokens": row.read,
                "input_cache_write_tokens": row.written,
            }
            labels = {"model": row.model, "project_id": row.project}
            return inclusive | ({} if is_embeddings else more) | {name: labels[name] for name in groups}

        buckets = [
            {
                "start_time": int(midnight(day).timestamp()),
                "results": [result(row) for row in self.on(day) if ("embedding" in row.model) == is_embeddings],
            }
            for day in Span(start, end).days()
        ]
        return _page(buckets, request, min(limit, self.page_size))

    def _span(self, request):
        require(request.get("starting_at") and request.get("ending_at") and "model" in request.query["group_by[]"])
        return Span(*(datetime.fromisoformat(request.get(name)).date() for name in ("starting_at", "ending_at")))

    def analytics(self, request):
        span = self._span(request)
        require(request.headers["anthropic-beta"] == "analytics-usage-cost-2026-08-24")
        require(span.start >= max(date(2026, 1, 1), today() - timedelta(days=365)) and 0 < span.length <= 31)
        require(request.get("time_bucket_width") == "1d" and int(request.get("limit", 20)) <= 1000)
        rows = [
            {
                "starting_at": midnight(day).isoformat(),
                "ending_at": midnight(day + DAY).isoformat(),
                "group": {"model": row.model, "workspace_id": row.project, "inference_geo": "global"},
                "usage": _anthropic_usage(row) | {"requests": row.requests},
            }
            for day in span.days()
            for row in self.on(day)
        ]
        refreshed = datetime.now(UTC) - timedelta(hours=4)
        return _page(rows, request, self.page_size) | {"data_refreshed_at": refreshed.isoformat()}

    def legacy(self, request):
        require(int(request.get("limit", 7)) <= 31)
        buckets = [
            {
                "starting_at": midnight(day).isoformat(),
                "results": [
                    {"model": row.model, "workspace_id": row.project, **_anthropic_usage(row)} for row in self.on(day)
                ],
            }
            for day in self._span(request).days()
        ]
        return _page(buckets, request, self.page_size)

    def openrouter(self, request):
        require(request.get("date") != str(today()))
        rows = [
            {
                "date": str(day),
                "model": row.model,
                "model_permaslug": row.model,
                "requests": row.requests,
                "prompt_tokens": row.uncached + row.read,
                "cached_tokens": row.read,
                "completion_tokens": row.output,
            }
            for day in Span(today() - timedelta(days=30), today()).days()
            for row in self.on(day)
        ]
        return {"data": rows}
