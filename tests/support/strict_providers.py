"""Stand-ins on loopback, each of which refuses what its provider is documented or reported to refuse."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CUT = object()
"""A step: the reply runs into the limit on tokens."""
KEY = "sk-strict-0123456789"


class Refused(Exception):
    pass


def require(condition, cause):
    if not condition:
        raise Refused(cause)


def _check_schema(node):
    require(node.get("type") != "array" or "items" in node, "array schema missing items")
    return node


class ChatCompletions:
    """A step is a text, a dict (a filled form), `(tool, arguments)` or CUT."""

    path, base = "/chat/completions", "/v1"

    def check(self, body):
        require(body.get("max_tokens"), "this server reads max_tokens, and would write without end")
        require(
            not any(tool["function"].get("strict") for tool in body.get("tools", ())), "not a strict schema"
        )

    def turns_with_calls(self, body):
        return [message for message in body["messages"] if message.get("tool_calls")]

    def decorate(self, message):
        return message

    def write(self, step, body, number):
        message = {"role": "assistant", "content": "" if step is CUT else step}
        if isinstance(step, dict):
            message["content"] = json.dumps(step)
        elif isinstance(step, tuple):
            function = {"name": step[0], "arguments": json.dumps(step[1])}
            message |= {
                "content": None,
                "tool_calls": [{"id": f"c{number}", "type": "function", "function": function}],
            }
        choice = {
            "index": 0,
            "message": self.decorate(message),
            "finish_reason": "length" if step is CUT else "stop",
        }
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        return {"id": "r", "model": body["model"], "choices": [choice], "usage": usage}


class Gemini(ChatCompletions):
    model, signature = "google/gemini-3-pro-preview", {"google": {"thought_signature": "c2ln"}}

    def check(self, body):
        super().check(body)
        for message in self.turns_with_calls(body):
            require(
                message["tool_calls"][0].get("extra_content") == self.signature, "missing a thought_signature"
            )

    def decorate(self, message):
        for call in message.get("tool_calls", ()):
            call["extra_content"] = self.signature
        return message


class DeepSeek(ChatCompletions):
    model = "deepseek/deepseek-v4-pro"

    def check(self, body):
        super().check(body)
        require(
            body.get("tool_choice", "auto") in ("auto", "none"), "thinking mode takes no forced tool_choice"
        )
        require(
            body.get("response_format", {}).get("type") != "json_schema",
            "this response_format is unavailable",
        )
        for message in self.turns_with_calls(body):
            require(message.get("reasoning_content") == "Thought.", "reasoning_content must be passed back")

    def decorate(self, message):
        return {**message, "reasoning_content": "Thought."}


class Ollama(ChatCompletions):
    """It answers a prompt of any length, and tells its context only at /api/ps."""

    model, context = "ollama/qwen3", 65536


class OpenAI:
    model, path, base = "openai/gpt-6", "/responses", "/v1"

    def check(self, body):
        items = body["input"]
        calls, thoughts = (
            [item for item in items if item.get("type") == kind] for kind in ("function_call", "reasoning")
        )
        require(len(thoughts) >= len(calls), "function_call was provided without its required reasoning item")
        require(
            all(thought.get("encrypted_content") == "ZW5j" for thought in thoughts),
            "reasoning item not found",
        )

    def write(self, step, body, number):
        output = [{"type": "reasoning", "id": f"rs{number}", "summary": [], "encrypted_content": "ZW5j"}]
        if isinstance(step, tuple):
            call = {
                "id": f"fc{number}",
                "call_id": f"c{number}",
                "name": step[0],
                "arguments": json.dumps(step[1]),
            }
            output.append({"type": "function_call", **call})
        elif step is not CUT:
            text = {
                "type": "output_text",
                "text": step if isinstance(step, str) else json.dumps(step),
                "annotations": [],
            }
            output.append({"type": "message", "id": f"m{number}", "role": "assistant", "content": [text]})
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        usage |= {
            "input_tokens_details": {"cached_tokens": 60},
            "output_tokens_details": {"reasoning_tokens": 5},
        }
        ending = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        return {
            "id": "r",
            "model": body["model"],
            "output": output,
            "usage": usage,
            "tools": [],
            "status": "completed",
        } | (ending if step is CUT else {})


class Claude:
    model, path, base = "anthropic/claude-opus-5-5", "/messages", ""
    thought = {"type": "thinking", "thinking": "Thought.", "signature": "c2ln"}

    def check(self, body):
        require(body.get("tool_choice", {}).get("type", "auto") == "auto", "tool_choice may not force a tool")
        require("cache_control" in json.dumps(body), "nothing is marked for the cache")
        for blocks in (message["content"] for message in body["messages"] if message["role"] == "assistant"):
            require(blocks[0] == self.thought, "thinking blocks must be passed back unmodified")

    def write(self, step, body, number):
        content, reason = [self.thought], "max_tokens" if step is CUT else "end_turn"
        if isinstance(step, tuple):
            content.append({"type": "tool_use", "id": f"c{number}", "name": step[0], "input": step[1]})
        elif step is not CUT:
            content.append({"type": "text", "text": step})
        usage = {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 10}
        usage["output_tokens_details"] = {"thinking_tokens": 5}
        reply = {
            "id": "r",
            "type": "message",
            "model": body["model"],
            "role": "assistant",
            "content": content,
        }
        return {**reply, "stop_reason": reason, "usage": usage}


PROVIDERS = (OpenAI, Claude, Gemini, DeepSeek, Ollama)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        text, server = self.rfile.read(int(self.headers["Content-Length"])), self.server
        try:
            require(
                self.path.partition("?")[0].endswith(server.rules.path),
                f"tools are not supported at {self.path}",
            )
            require(KEY in str(self.headers), "no key")
            server.requests.append(body := json.loads(text))
            json.loads(json.dumps(body.get("tools", [])), object_hook=_check_schema)
            server.rules.check(body)
        except Refused as refusal:
            self._send(400, {"error": {"message": str(refusal), "type": "invalid_request_error"}})
            return
        step = server.script(body) if callable(server.script) else server.script.pop(0)
        if isinstance(step, dict) and body.get("tools"):
            step = ("answer", step)
        self._send(200, server.rules.write(step, body, len(server.requests)))

    def do_GET(self):
        self._send(200, {"models": [{"name": "qwen3:latest", "context_length": self.server.rules.context}]})

    def _send(self, status, document):
        data = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def strict_provider(monkeypatch, rules, script, **settings):
    """Points the provider's own variables at a stand-in, so that its model is reached as PROVIDER/NAME."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.rules, server.script, server.requests = rules, script if callable(script) else list(script), []
    provider = rules.model.partition("/")[0].upper()
    monkeypatch.setenv(f"{provider}_BASE_URL", f"http://127.0.0.1:{server.server_port}{rules.base}")
    monkeypatch.setenv("WRB_LLM_KEY" if provider == "OLLAMA" else f"{provider}_API_KEY", KEY)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "127.0.0.1")
    for name, value in settings.items():
        monkeypatch.setenv(f"WRB_LLM_{name.upper()}", str(value))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
