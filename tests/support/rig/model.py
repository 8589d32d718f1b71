"""A scripted model behind the Anthropic Messages and OpenAI Responses streaming APIs.

A script is a list of steps: a tool call (`name`, `input`, and maybe Codex's `namespace` or
Anthropic's `usage`) or the closing text. Each request that offers tools gets the next step.
"""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8117  # always free, as each run has a network of its own
URL = f"http://127.0.0.1:{PORT}"
INPUT_TOKENS, OUTPUT_TOKENS = 1000, 20


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, steps):
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.steps = list(steps)
        self.requests = []
        self._lock = threading.Lock()

    def next_step(self, body):
        """The step for this request. A request for a title or the like uses none up."""
        items = body.get("input") or []
        if not body.get("tools") and not any(item.get("tools") for item in items):
            return "A title"
        with self._lock:
            self.requests.append(body)
            return self.steps.pop(0) if self.steps else "Done."


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        endpoint = self.path.partition("?")[0].rpartition("/")[2]
        if endpoint == "count_tokens":
            self._reply("application/json", json.dumps({"input_tokens": INPUT_TOKENS}))
        elif endpoint in STREAMS:
            events = STREAMS[endpoint](uuid.uuid4().hex, body["model"], self.server.next_step(body))
            stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
            self._reply("text/event-stream", stream)
        else:
            self.send_error(404)

    def _reply(self, content_type, text):
        data = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        """Keep quiet."""


def _messages_stream(serial, model, step):
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        block = {"type": "tool_use", "id": f"toolu_{serial}", "name": step["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    usage |= {} if isinstance(step, str) else step.get("usage", {})
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": model}
    reason = "end_turn" if isinstance(step, str) else "tool_use"
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses_stream(serial, model, step):
    response = {"id": f"resp_{serial}", "model": model}
    usage = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": _item(serial, step)},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def _item(serial, step):
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        return {"type": "message", "id": f"msg_{serial}", "role": "assistant", "content": content}
    item = {"id": f"fc_{serial}", "call_id": f"call_{serial}", **step}
    if isinstance(step["input"], str):  # a free-form tool: apply_patch or exec
        return {"type": "custom_tool_call", **item}
    arguments = json.dumps(item.pop("input"))
    return {"type": "function_call", "arguments": arguments, **item}


STREAMS = {"messages": _messages_stream, "responses": _responses_stream}
