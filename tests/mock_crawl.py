"""A loopback web server with a crawl's files, which is often busy and drops connections."""

import random
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class MockCrawl(ThreadingHTTPServer):
    def __init__(self, folder, faults=0.0, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.folder, self.faults, self.draw = Path(folder), faults, random.Random(0)
        self.knows_ranges, self.refuses, self.requests = True, False, []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A reader that has what it wants hangs up."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, file = self.server, self.server.folder / self.path.lstrip("/")
        is_busy = server.draw.random() < server.faults
        server.requests.append((self.command, self.path, self.headers.get("Range"), is_busy))
        if is_busy:
            self.send_error(server.draw.choice([503, 503, 429]))
            return
        if not file.is_file() or (server.refuses and self.command == "GET"):
            self.send_error(403 if server.refuses else 404)
            return
        content = file.read_bytes()
        span = server.knows_ranges and re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        body = content[int(span[1]) :] if span else content
        self.send_response(206 if span else 200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{zlib.crc32(content)}"')
        self.end_headers()
        if self.command == "GET":
            is_cut = server.draw.random() < server.faults
            self.wfile.write(body[: server.draw.randrange(len(body))] if is_cut else body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
