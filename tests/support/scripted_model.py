"""A stand-in for an LLM, with OpenAI's chat API. It proves plumbing, never behaviour."""

import json
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_CHARACTERS_A_TOKEN = 4


def calls(name, /, **arguments):
    call = {"name": name, "arguments": json.dumps(arguments)}
    return {
        "tool_calls": [
            {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": call}
        ]
    }


def odds(**logprobs):
    """A one-token answer, with the log probability of each token that it might have been."""
    tokens = [{"token": token, "logprob": value} for token, value in logprobs.items()]
    top = max(tokens, key=lambda token: token["logprob"])
    return {"content": top["token"], "logprobs": {"content": [{**top, "top_logprobs": tokens}]}}


def cut_off(text):
    return {"content": text, "finish_reason": "length"}


def whole_body(**fields):
    """A reply with status 200 that holds only these fields."""
    return {"whole_body": fields}


def cutting(step, context, kept=None):
    """As Ollama: of a prompt over `context` tokens, `step` sees the last `kept`, and no error."""

    def cut(request):
        prompt = text_of(request)
        if tokens_in(prompt) > context:
            prompt = prompt[-(kept or context) * _CHARACTERS_A_TOKEN :]
        content = step({"messages": [{"role": "user", "content": prompt}]})
        return {"content": content, "usage": {"prompt_tokens": tokens_in(prompt)}}

    return cut


def tokens_in(text):
    return len(text) // _CHARACTERS_A_TOKEN


class ScriptedModel:
    """A step is a text, a reply made above, an error's status, or a function of the request."""

    def __init__(self):
        self.script = []
        self.requests = []
        self.reviews = []  # What Hermes's default `approvals.mode: smart` asked about a command.
        self.port = None
        self.usage = None  # As OpenAI reports it, for each reply.
        self.key = None  # If it wants one.
        self.otherwise = "Done."  # The step once the script has run out.

    def reply_to(self, request):
        if "APPROVE, DENY, or ESCALATE" in text_of(request, "system"):
            self.reviews.append(request)
            return {"role": "assistant", "content": "APPROVE"}  # No gate may count on a no.
        self.requests.append(request)
        step = self.script.pop(0) if self.script else self.otherwise
        step = step(request) if callable(step) else step
        if isinstance(step, int):
            return step
        return {"role": "assistant", **({"content": step} if isinstance(step, str) else step)}


def text_of(request, role=None):
    return "\n".join(
        str(message.get("content"))
        for message in request["messages"]
        if role in (None, message["role"])
    )


@contextmanager
def scripted_model():
    model = ScriptedModel()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if not self.path.endswith("/chat/completions"):
                return self.send_error(404)
            if model.key and self.headers["Authorization"] != f"Bearer {model.key}":
                return self.send_error(401)
            message = model.reply_to(request)
            if isinstance(message, int):
                return self.send_error(message)
            if "whole_body" in message:
                return self._send("application/json", json.dumps(message["whole_body"]))
            usage = message.pop("usage", model.usage)
            choice = {
                "index": 0,
                "logprobs": message.pop("logprobs", None),
                "finish_reason": message.pop("finish_reason", None)
                or ("tool_calls" if "tool_calls" in message else "stop"),
            }
            reply = {"id": "scripted", "created": 0, "model": "scripted", "usage": usage}
            if not request.get("stream"):
                whole = {**reply, "choices": [{**choice, "message": message}]}
                return self._send("application/json", json.dumps(whole))
            chunk = {**reply, "choices": [{**choice, "delta": message}]}
            return self._send("text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n")

        def _send(self, media_type, body):
            self.send_response(200)
            self.send_header("Content-Type", media_type)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.port = server.server_port
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield model
        finally:
            server.shutdown()
