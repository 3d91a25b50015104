"""Each sample gives its totals through the interface that a user would use for it, twice over."""

import gzip
import json

import pytest

from tests.support.company import SAMPLES, command, zipped

EXPECTED = {name: tuple(counts) for name, counts in json.loads((SAMPLES / "expected.json").read_text()).items()}
PUSHED = {
    "otlp_traces.json": ("/v1/traces", "application/json"),
    "otlp_traces.pb": ("/v1/traces", "application/x-protobuf"),
    "litellm_generic_api_batch.json": ("/api/v1/litellm", "application/json"),
}
REPLIES = [
    *("anthropic_message.json", "anthropic_message_iterations.jsonl", "bedrock_converse.json"),
    *("deepseek_chat_completion.json", "gemini_generate_content.json", "gemini_openai_compatible.json"),
    *("mistral_chat_completions.jsonl", "openai_chat_completion.json", "openai_embedding.json"),
    *("openai_response.json", "openrouter_chat_completion.json", "openrouter_generation.json"),
]
FILES = sorted(EXPECTED.keys() - {*PUSHED, *REPLIES})


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_recognised_by_content_and_counted_once(acme, name):
    content = (SAMPLES / name).read_bytes()
    acme.load(content, "download")
    assert acme.counts() == EXPECTED[name]
    assert acme.load(gzip.compress(content), "download (1)")["counted"] == 0
    assert " 0 counted" in command("import_usage", "acme", SAMPLES / name)
    assert acme.counts() == EXPECTED[name]


@pytest.mark.parametrize("name", PUSHED)
def test_a_pushed_batch_is_counted_once(acme, name):
    path, content_type = PUSHED[name]
    for _ in range(2):
        assert acme.post(path, (SAMPLES / name).read_bytes(), content_type=content_type).status_code == 200
        assert acme.counts() == EXPECTED[name]


@pytest.mark.parametrize("name", REPLIES)
def test_a_reply_is_counted_once_as_an_event(acme, name):
    text = (SAMPLES / name).read_text()
    replies = map(json.loads, text.splitlines() if name.endswith(".jsonl") else [text])
    named = {"model": "claude-sonnet-5"} if name == "bedrock_converse.json" else {}
    events = [{"id": n, "timestamp": "2026-09-01T10:00:00Z", "response": one, **named} for n, one in enumerate(replies)]
    for _ in range(2):
        acme.push(*events)
        assert acme.counts() == EXPECTED[name]


@pytest.mark.parametrize("name", REPLIES)
def test_a_saved_reply_is_counted_once_as_a_file(acme, name):
    for _ in range(2):
        command("import_usage", "acme", SAMPLES / name, "--model", "claude-sonnet-5", "--date", "2026-09-01")
        assert acme.counts() == EXPECTED[name]


def test_a_zip_of_agent_logs_goes_to_each_formats_source(acme):
    logs = ("claude_code_session.jsonl", "codex_rollout.jsonl", "codex_rollout_usage_records.jsonl")
    job = acme.load(zipped({name: (SAMPLES / name).read_bytes() for name in logs} | {"notes.md": "# Notes\n"}))
    assert acme.by("source") == {"claude-code": 765, "codex": 950 + 320}
    assert job["ignored_files"] == ["pack/notes.md"]


def claude_line(output):
    message = {"id": "msg_1", "model": "claude-sonnet-5", "usage": {"input_tokens": 3, "output_tokens": output}}
    return json.dumps({"type": "assistant", "timestamp": "2026-03-05T10:00:00Z", "message": message}) + "\n"


@pytest.mark.parametrize("outputs", [(7, 7, 212), (7, 212, 7), (212, 7, 7)])
@pytest.mark.parametrize("layout", ["one file", "one folder", "three imports"])
def test_a_streamed_message_counts_at_its_largest(acme, tmp_path, outputs, layout):
    folder = tmp_path / "logs"
    folder.mkdir()
    for number, output in enumerate(outputs):
        with (folder / f"{0 if layout == 'one file' else number}.jsonl").open("a") as log:
            log.write(claude_line(output))
    command("import_usage", "acme", *(sorted(folder.iterdir()) if layout == "three imports" else [folder]))
    assert acme.counts() == (1, 3, 0, 0, 212)


def test_a_codex_fork_that_replays_its_parent_adds_nothing(acme):
    parent = (SAMPLES / "codex_rollout.jsonl").read_text()
    meta, *history = parent.splitlines()
    fork = json.loads(meta)
    fork["payload"] |= {"forked_from_id": fork["payload"]["id"], "id": "fork"}
    replayed = "\n".join([json.dumps(fork), *history]).replace("2026-09", "2026-10")
    acme.load(zipped({"rollout-1.jsonl": parent, "rollout-2.jsonl": replayed}))
    assert acme.counts(month="2026-09") == acme.counts() == EXPECTED["codex_rollout.jsonl"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("start_time,end_time,start_time_iso,end_time_iso,amount_value\n1,2,a,b,3\n", "OpenAI's cost export"),
        ("usage_date_utc,model,token_type,cost_usd\n2026-03-05,m,input,3\n", "Anthropic's cost export"),
        ("Date,User,Kind,Max Mode,Model,Tokens,Cost ($)\n2026-03-05,You,x,No,auto,5,0\n", "no split"),
        ('// exported\n{"model": "o3"}', "other text above it"),
        ("", "is empty"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_the_wrong_file_is_named_for_what_it_is(acme, content, cause):
    job = acme.upload(content)
    assert (job["status"], cause in job["error"]) == ("failed", True), job["error"]
