"""An OpenAI-compatible model on loopback that follows a script and records what it was sent.

A reply is a text, a `call(...)`, or a list of calls. A script is a function from `Request` to a reply, or a list
whose items are replies or such functions, used once each and in order.

Where Hermes hides a tool behind `tool_call`, a call of it goes that way, so one script serves every release.
"""

import json
import threading
from dataclasses import asdict, dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NAME = "scripted"
LAST_WORD = "Done."
BRIDGE = "tool_call"


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict


def call(tool, /, **arguments):
    return Call(tool, arguments)


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


@dataclass(frozen=True)
class Request:
    body: dict

    def texts(self, role):
        return [text_of(message) for message in self.body["messages"] if message["role"] == role]

    @property
    def system(self):
        return "\n".join(self.texts("system"))

    @property
    def user(self):
        """The latest user message."""
        return self.texts("user")[-1]

    @property
    def results(self):
        """Every tool result so far, as text."""
        return self.texts("tool")

    @property
    def result(self):
        """The latest tool result, parsed. Hermes may append a hint after the JSON."""
        return json.JSONDecoder().raw_decode(self.results[-1])[0]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools") or []]


class ScriptedModel:
    """A context manager. Once a list is used up every reply is "Done."; an error in the script is raised on exit.

    The server also acts as a proxy that refuses everything, and lists those attempts in `refused`.
    """

    def __init__(self, script=()):
        self.refused = []
        self._errors = []
        self._lock = threading.Lock()
        self._calls_made = 0
        self.play(script)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        self.raise_script_error()

    def play(self, script):
        """Start a new script and a new `requests` list."""
        self._script = script if callable(script) else list(script)
        self.requests = []

    def raise_script_error(self):
        if self._errors:
            raise self._errors.pop(0)

    def answer(self, body):
        request = Request(body)
        with self._lock:
            self.requests.append(request)
            try:
                return self._message(self._next_reply(request), request.tools)
            except Exception as error:
                # An HTTP error would make the client retry for a long time; end the turn instead.
                self._errors.append(error)
                return self._message(LAST_WORD)

    def _next_reply(self, request):
        if callable(self._script):
            return self._script(request)
        reply = self._script.pop(0) if self._script else LAST_WORD
        return reply(request) if callable(reply) else reply

    def _message(self, reply, offered=()):
        if isinstance(reply, str):
            return {"role": "assistant", "content": reply}
        calls = []
        for index, item in enumerate([reply] if isinstance(reply, Call) else reply):
            self._calls_made += 1
            hidden = BRIDGE in offered and item.name not in offered
            made = call(BRIDGE, calls=[asdict(item)]) if hidden else item
            function = {"name": made.name, "arguments": json.dumps(made.arguments)}
            calls.append({"index": index, "id": f"call_{self._calls_made}", "type": "function", "function": function})
        return {"role": "assistant", "content": None, "tool_calls": calls}


class _Handler(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.model.refused.append(self.path)
        self.send_error(403)

    def do_GET(self):
        if self.path == "/v1/models":
            self._send(json.dumps({"object": "list", "data": [{"id": NAME, "object": "model"}]}))
        else:
            self._decline()

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/v1/chat/completions":
            self._decline()
            return
        body = json.loads(raw)
        message = self.server.model.answer(body)
        finish = "tool_calls" if "tool_calls" in message else "stop"
        if body.get("stream"):
            choices = [{"delta": message, "finish_reason": None}, {"delta": {}, "finish_reason": finish}]
            events = [*(_completion("chat.completion.chunk", choice) for choice in choices), "[DONE]"]
            self._send("".join(f"data: {event}\n\n" for event in events), "text/event-stream")
        else:
            self._send(_completion("chat.completion", {"message": message, "finish_reason": finish}))

    def _decline(self):
        if self.path.startswith("/"):
            self.send_error(404)
        else:
            self.do_CONNECT()

    def _send(self, text, kind="application/json"):
        payload = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


def _completion(kind, choice):
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    head = {"id": NAME, "object": kind, "created": 0, "model": NAME}
    return json.dumps({**head, "choices": [{"index": 0, **choice}], "usage": usage})
