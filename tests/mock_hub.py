"""A loopback server that speaks enough of the Hugging Face Hub's protocol."""

import base64
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

MAIN = "a" * 40

_RESOLVE = re.compile(r"/(?:datasets/)?([^/]+/[^/]+)/resolve/([^/]+)/(.+)")
_INFO = re.compile(r"/api/(?:models|datasets)/([^/]+/[^/]+)(?:/revision/.+)?")
_RAW = re.compile(r"/([^/]+/[^/]+)/([0-9a-f]{40})/(.+)")


class MockHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}  # name -> (commit, {filename: bytes})
        self.cards = {}
        self.refusals = {}  # name -> (status, error code)
        self.requests = []

    def add(self, repository, files, commit=MAIN):
        encoded = {k: v.encode() if isinstance(v, str) else v for k, v in files.items()}
        self.repositories[repository] = (commit, encoded)

    def add_for(self, repository, files):
        """Serve files at the revision that a `Repository` pins."""
        commit = MAIN if repository.revision == "main" else repository.revision.ljust(40, "0")
        self.add(repository.name, files, commit)
        return commit

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        self.server.requests.append((self.command, path))
        for name, (status, code) in self.server.refusals.items():
            if f"/{name}/" in f"{path}/":
                return self.fail(status, code)
        if (match := _INFO.fullmatch(path)) and match[1] in self.server.repositories:
            commit, files = self.server.repositories[match[1]]
            info = {
                "id": match[1],
                "sha": commit,
                "siblings": [{"rfilename": name} for name in files],
                "cardData": self.server.cards.get(match[1]),
            }
            return self.reply(200, json.dumps(info).encode())
        # GitHub's raw files are served at /owner/name/commit/path.
        match = _RESOLVE.fullmatch(path) or _RAW.fullmatch(path)
        if not match or match[1] not in self.server.repositories:
            return self.fail(404, "RepoNotFound")
        commit, files = self.server.repositories[match[1]]
        if match[2] != "main" and not commit.startswith(match[2]):
            return self.fail(404, "RevisionNotFound")
        if match[3] not in files:
            return self.fail(404, "EntryNotFound")
        etag = hashlib.sha256(files[match[3]]).hexdigest()
        return self.reply(200, files[match[3]], {"X-Repo-Commit": commit, "ETag": f'"{etag}"'})

    do_HEAD = do_GET

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, server = urlsplit(self.path).path, self.server
        server.requests.append(("POST", self.path))
        if path == "/api/repos/create":
            server.created = json.loads(body)
            name = f"{server.created['organization']}/{server.created['name']}"
            answer = {"url": f"{server.url}/spaces/{name}"}
        elif "/preupload/" in path:
            files = json.loads(body)["files"]
            answer = {
                "files": [
                    {"path": f["path"], "uploadMode": "regular", "shouldIgnore": False}
                    for f in files
                ]
            }
        else:
            entries = [json.loads(line) for line in body.splitlines()]
            files = [entry["value"] for entry in entries if entry["key"] == "file"]
            server.uploaded = {file["path"]: base64.b64decode(file["content"]) for file in files}
            page = server.url + path.removeprefix("/api").split("/commit")[0]
            answer = {"commitUrl": f"{page}/commit/{MAIN}", "commitOid": MAIN}
            answer |= (
                {"pullRequestUrl": f"{page}/discussions/1"} if "create_pr" in self.path else {}
            )
        self.reply(200, json.dumps(answer).encode())

    def fail(self, status, code):
        body = json.dumps({"error": code}).encode()
        self.reply(status, body, {"X-Error-Code": code} if code else {})

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass
