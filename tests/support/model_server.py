"""A scripted language model on loopback, which speaks both wire formats."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789"


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server = self.server
        server.requests.append(body)
        server.headers.append(self.headers)
        step = server.script(body) if callable(server.script) else server.script.pop(0)
        if isinstance(step, float):
            time.sleep(step)
            return
        status = step if isinstance(step, int) else 400 if isinstance(step, ValueError) else 200
        cause = str(step) if isinstance(step, ValueError) else f"bad key {KEY}"
        write = _anthropic if self.path.endswith("/messages") else _openai
        data = json.dumps(write(step) if status == 200 else {"error": {"message": cause}}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def _openai(step):
    message = {"role": "assistant", "content": json.dumps(step) if isinstance(step, dict) else step}
    if isinstance(step, tuple):
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        message |= {"content": None, "tool_calls": [{"id": "c1", "type": "function", "function": function}]}
    choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
    return {
        "model": "scripted-1",
        "choices": choices,
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def _anthropic(step):
    step = ("answer", step) if isinstance(step, dict) else step
    block = {"type": "text", "text": step}
    if isinstance(step, tuple):
        block = {"type": "tool_use", "id": "c1", "name": step[0], "input": step[1]}
    usage = {"input_tokens": 100, "output_tokens": 10}
    return {
        "model": "scripted-1",
        "role": "assistant",
        "content": [block],
        "stop_reason": "end_turn",
        "usage": usage,
    }


@contextmanager
def scripted_model(monkeypatch, script, provider="openai", **settings):
    """Points WRB_LLM_* at a server whose `requests` lists the bodies that it got.

    `script` is a list of steps, or a function from a body to a step. A step is a text, a dict (a JSON reply),
    `(tool, arguments)`, an HTTP status, a ValueError (a 400 with its text), or seconds of silence as a float.
    Each reply counts 100 + 10 tokens.
    """
    server = _Server(("127.0.0.1", 0), _Handler)
    server.script, server.requests, server.headers = script if callable(script) else list(script), [], []
    url = f"http://127.0.0.1:{server.server_port}" + ("/v1" if provider == "openai" else "")
    for name, value in {
        "model": "scripted",
        "provider": provider,
        "url": url,
        "key": KEY,
        **settings,
    }.items():
        monkeypatch.setenv(f"WRB_LLM_{name.upper()}", str(value))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
