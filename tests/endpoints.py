"""A stand-in for an OpenAI-compatible endpoint, on loopback, for the faults that a real one will not show."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text, finish_reason="stop", **message):
    return 200, {"choices": [{"message": {"content": text, **message}, "finish_reason": finish_reason}]}


def error(status, message, code=None):
    return status, {"error": {"message": message, "code": code}}


@contextmanager
def mock_endpoint(reply, models=("mock",), headers=None, retry_after=True):
    """Serve `reply(body, key)`, which returns a status and a body. Yield the address and the bodies received.

    The headers of every request are appended to `headers`, if that is a list. With `retry_after`, the client
    is told to retry at once.
    """
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(200, {"data": [{"id": name} for name in models]})

        def do_POST(self):
            seen.append(body := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.answer(*reply(body, self.headers["Authorization"].removeprefix("Bearer ")))

        def answer(self, status, body):
            if headers is not None:
                headers.append({name.lower(): value for name, value in self.headers.items()})
            with suppress(ConnectionError):  # the client may have given up
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                if retry_after:
                    self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", seen
        finally:
            server.shutdown()
