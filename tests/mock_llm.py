"""A loopback server that answers as OpenAI's chat API does, and knows the test sentences."""

import json
import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.helpers import SENTENCES

KEY = "sk-test-0123456789abcdef"


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.answer_to_all:
            self.send(*self.server.answer_to_all)
            return
        text = json.loads(request["messages"][-1]["content"])["text"]
        self.server.requests.append((self.path, dict(self.headers), request))
        faults = self.server.faults.get(text)
        status = faults.pop() if faults else 200
        body = {"error": {"message": f"refused the key {KEY}"}}
        if status == 200:
            self.server.paid[text] += 1
            message = {"role": "assistant", "content": f"**{dict(SENTENCES).get(text, 'und')}**"}
            body = {
                "id": "1",
                "object": "chat.completion",
                "model": "m",
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 50, "completion_tokens": 2, "total_tokens": 52},
            }
        self.send(status, body)

    def send(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After", "0.01")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def chat_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as chat:
        chat.requests, chat.faults, chat.paid = [], {}, Counter()
        chat.answer_to_all = None
        chat.url = f"http://127.0.0.1:{chat.server_port}"
        chat.model = f"dspy:openai/m+api_base={chat.url}/v1+retries=2"
        threading.Thread(target=chat.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield chat
        finally:
            chat.shutdown()
