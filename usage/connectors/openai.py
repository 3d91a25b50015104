from collections.abc import Iterator

from common.dates import DAY, Span, midnight, today
from usage.connectors.base import Report, Service, bearer, names_in
from usage.connectors.client import Client
from usage.readers import openai_api
from usage.readers.base import each, results_of

PATH = "/v1/organization/usage/"
REPORTS = ["completions", "embeddings"]


def probe(client: Client) -> list[str]:
    client.get(PATH + "completions", {"start_time": int(midnight(today() - DAY).timestamp()), "limit": 1})
    return REPORTS


def fetch(client: Client, span: Span, reports: list[str]) -> Iterator[Report]:
    parameters = {
        "start_time": int(midnight(span.start).timestamp()),
        "end_time": int(midnight(span.end).timestamp()),
        "bucket_width": "1d",
        "limit": 31,
        "group_by[]": ["model", "project_id"],
    }
    for report in reports:
        buckets = [bucket for page in client.pages(PATH + report, parameters) for bucket in page["data"]]
        yield Report(report, span, each(results_of(enumerate(buckets, start=1), "start_time"), openai_api.convert))


SERVICE = Service(
    name="openai",
    title="OpenAI",
    key_help="It needs an Admin key with the api.usage.read scope; an ordinary API key cannot read usage.",
    headers=bearer,
    probe=probe,
    fetch=fetch,
    project_names=lambda client: names_in(client, "/v1/organization/projects", "after"),
)
