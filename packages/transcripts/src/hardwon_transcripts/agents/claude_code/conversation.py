"""Turns the lines of one Claude Code session into events and requests."""

import re
from collections import Counter
from collections.abc import Sequence

from hardwon_transcripts import calls
from hardwon_transcripts.agents.claude_code import tools
from hardwon_transcripts.agents.claude_code.lines import (
    Attachment,
    Block,
    BlockingError,
    ContentBlock,
    Decision,
    FullLogLine,
    LogLine,
    blocks_of,
    text_of,
)
from hardwon_transcripts.agents.claude_code.requests import RequestCounter
from hardwon_transcripts.events import Blocker, Event, HookReport, Marker, Prompt, ToolCall
from hardwon_transcripts.preambles import title
from hardwon_transcripts.sessions import Request
from hardwon_transcripts.trimming import Trim

_NOT_TYPED = (
    "<command-", "<local-command-", "<bash-", "<task-notification>", "<ide_", "<system-reminder>",
    "<teammate-message", "<user-prompt-submit-hook>", "<user-memory-input>",
    "[Request interrupted", "Caveat: The messages below",
)  # fmt: skip
_COMMAND_PARTS = r"<command-(?:name|args)>([^<]*)"
_STOP_FEEDBACK = ("Stop hook feedback", "SubagentStop hook feedback")
_STOP_EVENTS = ("Stop", "SubagentStop")
# The versions of Claude Code that changed how a refusal is recorded.
_DENIAL_KINDS_SINCE = (2, 1, 358)
_EXIT_CODES_SINCE = (2, 0, 37)
_BARE_REASONS_SINCE = (2, 0, 0)
# Errors of a shell call that has no exit code, although no hook blocked it.
_SHELL_TROUBLE = (
    r"(?i)(?:error:? ?)?(?:$|(?:the )?command (?:timed out|was (?:aborted|killed|interrupted))"
    r"|(?:failed to )?spawn|(?-i:E(?!RROR)[A-Z]{3,}): "
    r"|(?:working directory|path) .*(?:no longer|not) exist"
    r"|inputvalidationerror|tool permission (?:request failed|stream closed)|aborterror"
    r"|no suitable shell|(?:ba|z)?sh: |\(eval\):)"
)
_ERROR_WORDS = (
    r"(?i)\S: |error|fail|not found|no such|cannot|could not|unable|invalid|denied|usage|missing"
    r"|unknown|timed out|nothing to|already|exist|^no "
)
_HARMLESS_STOP_ERRORS = ("Failed with non-blocking", "JSON validation failed")
_OLD_HOOK_ERROR = r"(?s)\S+ \[(.*?)\] (?:failed with non-blocking status code|cancelled)"


class Conversation:
    """What one file holds of one session. Both tables are keyed by ids that a copy keeps."""

    def __init__(self, cwd: str, trim: Trim) -> None:
        self.cwd = cwd
        self._trim = trim
        self.events: dict[str, Event] = {}
        self.counter = RequestCounter()
        self.requests: dict[str, Request] = {}  # from the counter, once all lines are in
        self.prompt = ""  # the user's first own words
        self.command = ""  # a slash command before those
        self._side_model = ""
        self._call_keys: dict[str, str] = {}  # of the latest call with each id
        self._early_results: dict[str, tuple[FullLogLine, ContentBlock, float]] = {}
        self._stop_signs: Counter[str] = Counter()
        self._doubtful_stop: tuple[str, HookReport] | None = None

    def add(self, line: LogLine, key: str, time: float) -> None:
        if not self.events:
            self.events[f"start {key}"] = Marker(time, "start")
        if line.type == "assistant" and (reply := line.message):
            self.counter.add(reply, reply.model or "", key, line.request_id or "", time)
        elif line.type == "user":
            self.counter.turn += 1
            if not (self.prompt or line.is_sidechain or line.is_meta or line.is_compact_summary):
                self._look_for_prompt(blocks_of(line.message.content if line.message else None))
        elif line.attachment and line.attachment.sent:
            self._side_model = line.attachment.sent.model or ""
        elif line.attachment and line.attachment.came:
            line.attachment.came.id = key
            self.counter.add(line.attachment.came, self._side_model, key, "", time)
        if isinstance(line, FullLogLine):
            self._add_events(line, key, time)

    def _look_for_prompt(self, blocks: Sequence[Block]) -> None:
        if (text := _typed(blocks)) and not text.startswith(_STOP_FEEDBACK):
            self.prompt = title(text)
        elif blocks and not self.command and (said := blocks[0].text):
            self.command = " ".join(re.findall(_COMMAND_PARTS, said)).strip()

    def _add_events(self, line: FullLogLine, key: str, time: float) -> None:
        content = line.message.content if line.message else None
        blocks = [ContentBlock("text", content)] if isinstance(content, str) else content or []
        if line.type == "assistant":
            if self._stop_signs or self._doubtful_stop:
                self._go_on()
            for block in blocks:
                if block.type == "tool_use":
                    self._add_call(line, block, time)
        elif line.type == "user":
            self._doubtful_stop = None
            for block in blocks:
                if block.type == "tool_result":
                    self._add_result(line, block, time)
            if len(blocks) > 1 or (blocks and blocks[0].text):
                self._add_text(line, blocks, key, time)
        elif line.attachment:
            self._add_attachment(line, line.attachment, key, time)
        elif line.type == "system":
            self._add_notice(line, key, time)

    def _call(self, call_id: str) -> ToolCall | None:
        event = self.events.get(self._call_keys.get(call_id, ""))
        return event if isinstance(event, ToolCall) else None

    def _add_call(self, line: FullLogLine, block: ContentBlock, time: float) -> None:
        arguments = block.input if isinstance(block.input, dict) else {}
        call = tools.start_call(time, block.id, block.name, arguments, line.cwd or self.cwd)
        key = call.id
        if len(key) < calls.UNIQUE_ID_LENGTH:  # another call may have it too
            key = f"{hash((call.id, call.arguments)) % 2**64:x}"
        if key not in self.events:
            self.events[key], self._call_keys[call.id] = call, key
            if call.id in self._early_results:
                self._add_result(*self._early_results.pop(call.id))

    def _add_result(self, line: FullLogLine, block: ContentBlock, time: float) -> None:
        if not (call := self._call(block.tool_use_id)):
            self._early_results[block.tool_use_id] = line, block, time
            return
        if call.status != "running":
            return
        text = text_of(block.content)
        call = tools.finish_call(call, text, is_error=bool(block.is_error))
        if (
            block.is_error
            and call.status != "cancelled"
            and (blocker := _blocker(line, call, text))
        ):
            call = tools.refuse(call, text, blocker)
        self.events[self._call_keys[call.id]] = self._trim(calls.ended_at(call, time))

    def _add_text(
        self, line: FullLogLine, blocks: list[ContentBlock], key: str, time: float
    ) -> None:
        text = _typed(blocks)
        headline, _, rest = text.partition("\n")
        if text.startswith(_STOP_FEEDBACK):
            hook, message = tools.split_hook(text.partition("feedback")[2].lstrip(": \n"))
            self._add_stop_loop("feedback", key, HookReport(time, "stop_loop", hook, message))
        elif headline.endswith(" operation feedback:"):  # version 1's PostToolUse block
            hook, message = tools.split_hook(rest)
            self.events[key] = HookReport(time, "block", hook or "PostToolUse", message)
        elif text and not (line.is_meta or line.is_compact_summary or line.is_sidechain):
            self.events[key] = Prompt(time, text)

    def _add_attachment(self, line: FullLogLine, item: Attachment, key: str, time: float) -> None:
        name = item.command or item.hook_name or item.hook_event
        if item.type == "queued_command":
            self._doubtful_stop = None
        if item.type in ("hook_non_blocking_error", "hook_cancelled"):
            text = item.stderr or ("Timed out." if item.type == "hook_cancelled" else "")
            self.events[key] = HookReport(time, "error", name, text, item.tool_use_id)
        elif item.type in ("hook_blocking_error", "hook_stopped_continuation"):
            error = item.blocking_error or item.message or ""
            if isinstance(error, BlockingError):
                name, error = error.command or name, error.blocking_error
            report = HookReport(time, "block", name, tools.split_hook(str(error))[1])
            self._add_block(item, key, report._replace(call_id=item.tool_use_id))
        elif item.type == "queued_command" and item.command_mode in ("", "prompt"):
            prompt = item.prompt or []
            text = _typed([ContentBlock("text", prompt)] if isinstance(prompt, str) else prompt)
            if text and not line.is_sidechain:
                self.events[key] = Prompt(time, text)

    def _add_block(self, item: Attachment, key: str, report: HookReport) -> None:
        event = item.hook_event or item.hook_name.partition(":")[0]
        call = self._call(item.tool_use_id)
        if event in _STOP_EVENTS:
            self._add_stop_loop("attachment", key, report._replace(kind="stop_loop", call_id=""))
        elif event == "PreToolUse" and call and call.status != "ok":
            # The call's own result may tell the same story, before or after this line.
            refused = tools.refuse(call, call.output or report.text, "hook")
            self.events[self._call_keys[call.id]] = refused
        else:
            self.events[key] = report

    def _add_notice(self, line: FullLogLine, key: str, time: float) -> None:
        if line.subtype == "compact_boundary":
            self.events[key] = Marker(time, "compaction")
        elif line.subtype == "stop_hook_summary" and line.prevented_continuation:
            report = HookReport(time, "stop_loop", "", str(line.stop_reason or ""))
            self._add_stop_loop("summary", key, report)
        elif line.subtype == "stop_hook_summary" and isinstance(line.hook_errors, list):
            # A crash is listed there too. Only what comes next tells whether the turn ended.
            said = [
                e for e in map(str, line.hook_errors) if not e.startswith(_HARMLESS_STOP_ERRORS)
            ]
            if said and not self._stop_signs:
                self._doubtful_stop = key, HookReport(time, "stop_loop", *tools.split_hook(said[0]))
        elif isinstance(line.content, str) and (found := re.match(_OLD_HOOK_ERROR, line.content)):
            text = line.content[found.end() :].partition(": ")[2]
            self.events[key] = HookReport(time, "error", found[1], text)

    def _go_on(self) -> None:
        """The model replies, so any stop before this is settled."""
        if self._doubtful_stop and not self._stop_signs:
            self._add_stop_loop("summary", *self._doubtful_stop)
        self._doubtful_stop = None
        self._stop_signs.clear()

    def _add_stop_loop(self, sign: str, key: str, report: HookReport) -> None:
        # A hook that refuses one stop is recorded on up to three lines.
        counted = max(self._stop_signs.values(), default=0)
        self._stop_signs[sign] += 1
        if self._stop_signs[sign] > counted:
            self.events[key] = report._replace(hook=report.hook or "Stop")


def _typed(blocks: Sequence[Block]) -> str:
    texts = (block.text.strip() for block in blocks if block.type == "text" and block.text)
    return "\n".join(text for text in texts if text and not text.startswith(_NOT_TYPED))


def _blocker(line: FullLogLine, call: ToolCall, text: str) -> Blocker:
    """Who refused the call, where the line or its version tells more than the error's text."""
    decision = line.permission_decision
    source = decision.source if isinstance(decision, Decision) else ""
    if line.tool_denial_kind:
        if source == "hook":
            return "hook"
        by_user = line.tool_denial_kind == "user-rejected" and source != "config"
        return call.blocker or ("user" if by_user else "permission")
    if call.status == "blocked" or call.exit_code is not None or decision or text.startswith("<"):
        return ""
    version = tuple(map(int, re.findall(r"\d{1,6}", line.version)[:3]))
    if version >= _DENIAL_KINDS_SINCE:
        return ""
    if version >= _EXIT_CODES_SINCE:
        # Every command that ran has a code, so bare text is a hook's own message.
        by_hook = call.tool in tools.SHELLS and not re.match(_SHELL_TROUBLE, text[:200].strip())
        return "hook" if by_hook else ""
    if version >= _BARE_REASONS_SINCE and call.status == "failed":
        # A rejection with a reason is only the user's words, and has to be told by their look.
        is_prose = "\n" not in text and " " in text and not re.search(_ERROR_WORDS, text)
        return "user" if is_prose and (call.command or call.category in ("edit", "plan")) else ""
    return ""
