"""Tokens, prices and titles that a plain sum of the transcripts' counts gets wrong."""

import copy
import os
from datetime import UTC, datetime

import pytest

from hardwon_testkit.transcripts import Claude, Codex, new_id, read_all, read_one
from hardwon_transcripts.events import Prompt
from hardwon_transcripts.prices import cost
from hardwon_transcripts.sessions import Request
from hardwon_transcripts.usage import Ledger, Usage

SEPTEMBER = datetime(2026, 9, 10, tzinfo=UTC).timestamp()
NOVEMBER = datetime(2026, 11, 10, tzinfo=UTC).timestamp()
TEXT = {"type": "text", "text": "Done."}
SEARCHES = {"server_tool_use": {"web_search_requests": 5}}
LARGE = {"input_tokens": 100_000, "output_tokens": 10_000}


@pytest.fixture(params=[True, False], ids=["events", "requests only"])
def events(request):
    return request.param


def going_on(thread, home, *, suffix=True, **meta):
    """The thread's next file, and a function that writes it."""
    part = Codex(
        "/app", thread.session, thread.time + 3600, history_base={"thread_id": "x"}, **meta
    )
    part.total = thread.total
    name = f"rollout-2026-01-03T10-00-00-{thread.session}{new_id('_') * suffix}.jsonl"
    return part, lambda folder="sessions": part.save(home / ".codex" / folder / name)


@pytest.mark.parametrize("suffix", [True, False])
def test_a_codex_thread_goes_on_in_other_files(home, events, suffix):
    first = Codex("/app").prompt("Fix it").shell("ls").tokens(1000)
    first.write()
    second, write = going_on(first, home, suffix=suffix)
    second.prompt("Fix it").shell("npm run lint", "Missing script", 1).tokens(2000).tokens(3000)
    write(), write("archived_sessions")
    third, write = going_on(second, home)
    third.tokens(4000)
    write()
    _, [session] = read_all(events=events)
    assert (session.id, session.title) == (first.session, "Fix it")
    assert [request.input for request in session.requests] == [1000, 2000, 3000, 4000]
    if events:
        assert [call.status for call in session.calls] == ["ok", "failed"]
        assert sum(isinstance(event, Prompt) for event in session.events) == 2


def test_a_later_file_that_restates_the_earlier_one_adds_only_what_is_new(home):
    first = Codex("/app").prompt("Fix it").shell("ls").tokens(1000).tokens(2000)
    first.write()
    second, write = going_on(first, home)
    second.lines += first.lines[2:]
    second.tokens(3000)
    del second.lines[-1]["payload"]["info"]["last_token_usage"]
    write()
    _, [session] = read_all()
    assert [request.input for request in session.requests] == [1000, 2000, 3000]
    assert [type(event).__name__ for event in session.events] == ["Marker", "Prompt", "ToolCall"]


def test_a_period_keeps_the_title_and_the_tier_of_a_threads_older_file(home):
    first = Codex("/app").prompt("Fix it").tokens(1000)
    first.line(
        "event_msg", type="thread_settings_applied", thread_settings={"service_tier": "fast"}
    )
    os.utime(first.write(), (first.time, first.time))
    second, write = going_on(first, home)
    second.prompt("Go on").tokens(2000)
    write()
    _, [session] = read_all(since=first.time + 60)
    assert session.title == "Fix it"
    assert [(request.input, request.tier) for request in session.requests] == [(2000, "priority")]


def test_a_subagent_belongs_to_a_thread_of_which_only_a_later_file_is_left(home):
    parent = Codex("/app")
    later, write = going_on(parent, home)
    later.tokens(1000)
    write()
    Codex("/app", parent_thread_id=parent.session).tokens(2000).write()
    assert [(session.id, session.tokens) for session in read_all()[1]] == [(parent.session, 3020)]


def test_imported_turns_are_not_counted_but_the_work_after_them_is(events):
    thread = Codex("/app")
    for turn in (1, 2):
        thread.line("event_msg", type="task_started", turn_id=f"external-import-turn-{turn}")
        thread.prompt("Said to another agent").shell("make", "no", 2).tokens(500)
    thread.write()
    assert read_all(events=events)[1] == []
    thread.line("event_msg", type="task_started", turn_id=new_id()).prompt("Go on").tokens(1000)
    session = read_one(thread, events=events)
    assert (session.title, session.tokens, list(session.calls)) == ("Go on", 1010, [])


def run(kind, model=None, **counts):
    return {"type": kind, "model": model, "input_tokens": 1000, "output_tokens": 500} | counts


def test_each_advisor_call_counts_once_under_its_own_model(events):
    advice = run("advisor_message", "claude-opus-4-7", input_tokens=100_000, output_tokens=4000)
    runs = [run("message"), advice, run("message"), advice]
    transcript, name = Claude("/app", start=SEPTEMBER), new_id("msg_")
    for _ in range(2):
        transcript.reply(TEXT, message_id=name, model="claude-sonnet-4-6", iterations=runs)
    fork = Claude("/app", start=transcript.time)
    fork.lines = [line | {"sessionId": fork.session} for line in transcript.lines]
    transcript.write(), fork.write()
    ledger = Ledger("model")
    for session in read_all(events=events)[1]:
        ledger.add(session)
    opus = ledger.rows["model"]["claude-opus-4-7"]
    assert (opus.tokens, opus.cost) == (208_000, pytest.approx(1.2))
    assert ledger.rows["model"]["claude-sonnet-4-6"].tokens == 110


@pytest.mark.parametrize(
    ("runs", "others"),
    [
        ([run("message")], []),
        ([run("compaction"), run("message")], ["claude-sonnet-4-5"]),
        ([run("message", "first"), run("fallback_message", "claude-sonnet-4-5")], ["first"]),
        ([run("message", "first", output_tokens=0), run("fallback_message")], []),
    ],
)
def test_only_the_runs_that_a_replys_counts_leave_out_are_added(runs, others):
    requests = read_one(Claude("/app").reply(TEXT, iterations=runs)).requests
    assert [request.model for request in requests[1:]] == others


@pytest.mark.parametrize("name", ["relay", "chatcmpl-" + "0" * 24])
def test_replies_that_a_gateway_gives_one_id_count_each_and_once(name, events):
    for start in (SEPTEMBER, NOVEMBER):
        transcript = Claude("/app", start=start).prompt("Fix it")
        for size in (10_000, 20_000, 30_000):
            transcript.reply(TEXT, message_id=name, input_tokens=size, output_tokens=1)
            for _ in range(2):  # the first result comes while the reply is still being written
                transcript.shell("ls")
                reply = transcript.lines[-2]["message"]
                reply |= {"id": name, "usage": {"input_tokens": size, "output_tokens": 100}}
        transcript.write()
    fork = Claude("/app")
    fork.lines = [line | {"sessionId": fork.session} for line in transcript.lines]
    fork.write()
    assert [s.tokens for s in read_all(events=events)[1] if s.tokens] == [60_300, 60_300]


def test_a_gateways_id_does_not_join_a_subagents_reply_to_its_parents():
    parent = Claude("/app").reply(TEXT, message_id="relay", input_tokens=5000)
    child = Claude("/app", parent.session, parent.time).reply(TEXT, message_id="relay")
    child.lines[0]["isSidechain"] = True
    child.write(name=f"{parent.session}/subagents/agent-1.jsonl")
    assert read_one(parent).tokens == 5120


def test_an_estimate_before_a_result_is_not_a_reply_of_its_own():
    transcript, name = Claude("/app"), new_id("msg_")
    transcript.reply(TEXT, message_id=name, input_tokens=90, output_tokens=0).prompt("Also this")
    assert read_one(transcript.reply(TEXT, message_id=name)).tokens == 110


@pytest.mark.parametrize(
    ("model", "usage", "dollars", "partial"),
    [
        ("claude-opus-4-8", {"speed": "standard"}, 0.75, False),
        ("claude-opus-4-8", {"speed": "fast"}, 1.5, False),
        ("claude-opus-4-8", {"speed": "fast", "cache_read_input_tokens": 10**6}, 2.5, False),
        ("claude-opus-4-6", {"speed": "fast"}, 4.5, False),
        ("claude-sonnet-4-6", {"speed": "fast"}, 0.45, True),
        ("claude-sonnet-4-6", SEARCHES, 0.5, False),
        ("claude-opus-4-6", {"speed": "fast", **SEARCHES}, 4.55, False),
        ("deepseek-chat", SEARCHES, None, True),
    ],
)
def test_a_premium_or_a_fee_is_priced_or_else_marked(model, usage, dollars, partial):
    transcript, name = Claude("/app", start=SEPTEMBER), new_id("msg_")
    transcript.reply(TEXT, message_id=name, model=model, **LARGE)
    transcript.reply(TEXT, message_id=name, model=model, **LARGE, **usage)
    found = Usage.of(read_one(transcript).requests)
    assert found.is_partial == partial
    assert dollars is None or found.cost == pytest.approx(dollars)


@pytest.mark.parametrize("start", [SEPTEMBER, NOVEMBER])
@pytest.mark.parametrize(("model", "premium"), [("gpt-5.4", 2), ("gpt-5.5", 2.5)])
def test_codexs_tier_holds_until_it_is_changed(start, model, premium, events):
    thread = Codex("/app", start=start, model=model).tokens()
    for tier in ("priority", None, "flex", "default"):
        settings = {"service_tier": tier}
        thread.line("event_msg", type="thread_settings_applied", thread_settings=settings).tokens()
    standard, *others = map(cost, read_one(thread, events=events).requests)
    assert [other / standard for other in others] == pytest.approx([premium, 1, 0.5, 1])


def test_codexs_searches_are_paid_for_and_its_opened_pages_are_not(events):
    thread = Codex("/app", model="gpt-5.5")
    for action in ("search", "open_page", "search"):
        thread.line("response_item", type="web_search_call", action={"type": action})
    searched, plain = read_one(thread.tokens().tokens(), events=events).requests
    assert cost(searched) - cost(plain) == pytest.approx(0.02)


@pytest.mark.parametrize(
    ("name", "listed"),
    [
        ("anthropic.claude-opus-4-5-20251101-v1:0", "claude-opus-4-5"),
        ("us-gov.anthropic.claude-sonnet-4-20250514-v1:0", "claude-sonnet-4-0"),
        ("global.anthropic.claude-opus-4-6-v1[1m]", "claude-opus-4-6"),
        ("bedrock/eu.anthropic.claude-sonnet-4-6", "claude-sonnet-4-6"),
        ("arn:aws:bedrock:::inference-profile/us.anthropic.claude-opus-4-7", "claude-opus-4-7"),
        ("claude-haiku-4-5@20251001", "claude-haiku-4-5"),
        ("openai.gpt-5.5", "gpt-5.5"),
        ("arn:aws:bedrock:us-east-1:1:application-inference-profile/a1b2", "no-such-model"),
    ],
)
def test_a_clouds_name_for_a_model_has_its_list_price(name, listed):
    request = Request(SEPTEMBER, "id", listed, 100_000, 10_000, 0, 0)
    assert cost(request._replace(model=name)) == cost(request)
    assert (cost(request) is None) == (listed == "no-such-model")


def writing(tool, characters):
    return {"type": "tool_use", "id": new_id(), "name": tool, "input": {"a": "x" * characters}}


def test_a_count_that_is_too_small_for_the_reply_is_doubted(events):
    transcript, name = Claude("/app"), new_id("msg_")
    transcript.reply({"type": "text", "text": "é" * 29_000}, message_id=name, output_tokens=1)
    transcript.reply(writing("Write", 100_000), message_id=name, output_tokens=410)
    transcript.lines.append(copy.deepcopy(transcript.lines[-1]))
    usage = Usage.of(read_one(transcript.reply(TEXT), events=events).requests)
    assert (usage.output, usage.doubtful_output, usage.doubtful_characters) == (420, 410, 129_000)
    assert usage.is_partial


@pytest.mark.parametrize(
    "replies",
    [
        [(writing("Write", 4000), 1000)],
        [(writing("ExitPlanMode", 10_000), 31)],
        [({"type": "thinking", "thinking": "", "signature": "x" * 10_000}, 50)],
        [({"type": "web_search_tool_result", "content": [{"text": "x" * 10_000}]}, 50)],
        [(writing("Write", 900), 1), (TEXT, 50_000)],
    ],
)
def test_a_count_that_can_be_right_or_hardly_matters_is_not_doubted(replies, events):
    transcript = Claude("/app")
    for block, output in replies:
        transcript.reply(block, output_tokens=output)
    assert not Usage.of(read_one(transcript, events=events).requests).is_partial


def test_a_title_is_the_users_else_the_agents_else_the_first_own_words(events):
    transcript = Claude("/app").prompt("Caveat", isMeta=True).reply(TEXT)
    transcript.prompt("<command-name>/review</command-name>\n<command-args>12</command-args>")
    assert read_one(transcript, events=events).title == "/review 12"
    transcript.shell("ls").prompt("<system_instruction>Be good</system_instruction> Fix the cart")
    assert read_one(transcript.prompt("More"), events=events).title == "Fix the cart"
    transcript.lines.append({"type": "ai-title", "aiTitle": "Cart rounding"})
    assert read_one(transcript, events=events).title == "Cart rounding"
    transcript.lines.insert(0, {"type": "custom-title", "customTitle": "cart"})
    assert read_one(transcript, events=events).title == "cart"


def test_a_codex_title_is_not_what_the_harness_sent(events):
    thread = Codex("/app")
    for text in ("# AGENTS.md instructions", "Open tabs\n## My request for Codex:\nFix it", "More"):
        thread.line("response_item", type="message", role="user", content=[{"text": text}])
    assert read_one(thread.tokens(), events=events).title == "Fix it"
