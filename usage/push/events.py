"""The product's own event format."""

import re
from typing import Any

import msgspec

from common import limits
from common.api import decode_json
from common.errors import Refusal, TooLarge
from usage import values
from usage.records import UsageRecord, make_labels, make_record
from usage.replies import Reply, find_reply, records_of
from usage.values import BadValue


class Usage(msgspec.Struct, gc=False, kw_only=True):
    """A model, and its four counts or a provider's own account of them."""

    model: str | None = None
    region: str | None = None
    requests: int | float | None = None
    uncached_input: int | float | None = None
    cached_input: int | float | None = None
    cache_creation: int | float | None = None
    output: int | float | None = None
    usage: dict[str, Any] | None = None
    response: dict[str, Any] | None = None
    # Never valid. They are named only so that they are refused rather than silently counted as zero.
    input: None = None
    input_tokens: None = None
    prompt_tokens: None = None
    cached_tokens: None = None
    output_tokens: None = None
    completion_tokens: None = None


class Event(Usage, gc=False, kw_only=True):
    """One call. `id`, `timestamp` and `model` are required, unless `response` carries them."""

    id: str | int | None = None
    timestamp: str | float | None = None
    provider: str | None = None
    project: str | int | None = None
    user: str | int | None = None


EVENT = msgspec.json.Decoder(Event)
COUNTS = "uncached_input, cached_input, cache_creation and output"
MISMATCH = re.compile(r"(?P<reason>.*?)(?: - at `\$\.(?P<field>\w+).*)?")


def explain(error: Exception) -> BadValue:
    """msgspec's complaint about a type, as a field and a reason."""
    found = MISMATCH.fullmatch(str(error))
    if found is None or not found["field"]:
        return BadValue("event", "must be an object of valid JSON")
    if found["reason"].startswith("Expected `null`"):
        return BadValue(
            found["field"], f"is not a field of an event. Use {COUNTS}, or put the provider's object in usage"
        )
    return BadValue(found["field"], found["reason"].replace("`", "").replace("Expected", "expected"))


def split_batch(body: bytes) -> list[msgspec.Raw]:
    """Each event undecoded, so that a bad one cannot take its neighbours with it."""
    if not body.lstrip().startswith(b"["):
        return [decode_json(body, msgspec.Raw)]
    # An event takes more than this many bytes, so a body of bare commas is refused before it is split.
    events = (
        None if body.count(b",") > len(body) // 3 + limits.EVENTS_PER_REQUEST else decode_json(body, list[msgspec.Raw])
    )
    if events is None or len(events) > limits.EVENTS_PER_REQUEST:
        raise TooLarge(f"A request holds at most {limits.EVENTS_PER_REQUEST:,} events. Split the batch.")
    if not events:
        raise Refusal("The array holds no events.")
    return events


def decode_event(raw: msgspec.Raw) -> list[UsageRecord]:
    try:
        event = EVENT.decode(raw)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise explain(error) from None
    records = event_records(event)
    if not records[0].key:
        raise BadValue("id", "is missing")
    return records


def event_records(event: Event, *, model: str | None = None, when: Any = None) -> list[UsageRecord]:
    """`model` and `when` fill in what neither the event nor its reply has."""
    requests = 1 if event.requests is None else values.count(event.requests, "requests")
    counts = event.uncached_input, event.cached_input, event.cache_creation, event.output
    has_counts = counts != (None, None, None, None)
    if event.usage is None and event.response is None:
        if not has_counts:
            raise BadValue("counts", f"are missing. Give at least one of {COUNTS}; or usage; or response")
        tokens = (
            values.count(counts[0], "uncached_input"),
            values.count(counts[1], "cached_input"),
            values.count(counts[2], "cache_creation"),
            values.count(counts[3], "output"),
        )
        labels = make_labels(event.model or model, event.provider, event.region, event.project, event.user)
        return [make_record(labels, tokens, event.timestamp or when, key=event.id, requests=requests)]
    if has_counts:
        raise BadValue("usage", "stands in place of the four counts. Send one or the other")
    carried = find_reply(event.response) if event.response is not None else None
    if event.usage is not None:
        carried = carried._replace(usage=event.usage) if carried else Reply(event.usage)
    if carried is None:
        raise BadValue("response", "holds no usage that any known provider sends")
    reply = Reply(
        carried.usage,
        carried.id if event.id is None else event.id,
        event.timestamp or carried.when or when,
        event.model or carried.model or model,
        event.provider or carried.provider,
        event.region or carried.region,
    )
    return records_of(reply, project=event.project, user=event.user, requests=requests)
