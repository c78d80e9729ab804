"""A loopback server that speaks enough of the Hugging Face Hub's protocol."""

import base64
import hashlib
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import parse_qs, unquote, urlsplit

MAIN = "a" * 40

_RESOLVE = re.compile(r"/(?:datasets/)?([^/]+/[^/]+)/resolve/([^/]+)/(.+)")
_INFO = re.compile(r"/api/(?:models|datasets)/([^/]+/[^/]+)(?:/revision/(.+))?")
_TREE = re.compile(r"/api/datasets/([^/]+/[^/]+)/tree/[^/]+/?(.*)")
_PATHS = re.compile(r"/api/datasets/([^/]+/[^/]+)/paths-info/.+")
_RAW = re.compile(r"/([^/]+/[^/]+)/([0-9a-f]{40})/(.+)")


class MockHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}  # name -> (commit, {filename: bytes})
        self.cards = {}
        self.refusals = {}  # name -> (status, error code), and perhaps a message
        self.hiccups = {}  # (method, end of a path) -> the statuses of its next answers
        self.spaces = {}  # name -> whether it is private
        self.bad_token = None
        self.requests = []
        self.api_limit = None  # Calls to the API in any one second.
        self.api_calls = []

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
        if self.server.api_limit and path.startswith("/api/"):
            self.server.api_calls.append(now := time.monotonic())
            if sum(each > now - 1 for each in self.server.api_calls) > self.server.api_limit:
                return self.reply(429, b"{}", {"RateLimit": '"api";r=0;t=1'})
        if self.headers.get("Authorization") == f"Bearer {self.server.bad_token}":
            return self.fail(401, None, "Invalid credentials in Authorization header")
        for name, refusal in self.server.refusals.items():
            if f"/{name}/" in f"{path}/":
                return self.fail(*refusal)
        for (method, end), statuses in self.server.hiccups.items():
            if statuses and self.command == method and path.endswith(end):
                return self.fail(statuses.pop(), None)
        if (name := path.removeprefix("/api/spaces/")) in self.server.spaces:
            return self.reply(
                200, json.dumps({"id": name, "private": self.server.spaces[name]}).encode()
            )
        if match := _TREE.fullmatch(path):
            inside = f"{match[2]}/".lstrip("/")
            is_deep = "recursive=true" in self.path.lower()
            found = [
                entry
                for name, entry in self.entries(match[1]).items()
                if name.startswith(inside) and (is_deep or "/" not in name.removeprefix(inside))
            ]
            return (
                self.reply(200, json.dumps(found).encode())
                if found
                else self.fail(404, "EntryNotFound")
            )
        if (match := _INFO.fullmatch(path)) and match[1] in self.server.repositories:
            commit, files = self.server.repositories[match[1]]
            if match[2] not in (None, "main") and not commit.startswith(match[2]):
                return self.fail(404, "RevisionNotFound")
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
        if match[2] not in ("main", commit):  # The client's guide asks for the full hash.
            return self.fail(404, "RevisionNotFound")
        if match[3] not in files:
            return self.fail(404, "EntryNotFound")
        etag = hashlib.sha256(files[match[3]]).hexdigest()
        headers = {"X-Repo-Commit": commit, "ETag": f'"{etag}"'}
        if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            return self.reply(206, files[match[3]][int(span[1]) : int(span[2]) + 1], headers)
        return self.reply(200, files[match[3]], headers)

    do_HEAD = do_GET

    def entries(self, repository):
        _, files = self.server.repositories[repository]
        folders = {str(folder) for name in files for folder in PurePosixPath(name).parents} - {"."}
        return {
            name: {
                "type": "directory" if name in folders else "file",
                "path": name,
                "size": len(files.get(name, b"")),
                "oid": hashlib.sha1(files.get(name, b"")).hexdigest(),
            }
            for name in sorted({*files, *folders})
        }

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, server = urlsplit(self.path).path, self.server
        server.requests.append(("POST", self.path))
        if path == "/api/repos/create":
            server.created = json.loads(body)
            name = f"{server.created['organization']}/{server.created['name']}"
            answer = {"url": f"{server.url}/spaces/{name}"}
            if name in server.spaces:  # It stays as it is.
                return self.reply(409, json.dumps(answer | {"error": "It exists"}).encode())
            is_private = (
                server.created.get("private") or server.created.get("visibility") == "private"
            )
            server.spaces[name] = bool(is_private)
        elif match := _PATHS.fullmatch(path):
            asked, entries = parse_qs(body.decode())["paths"], self.entries(match[1])
            answer = [entries[name] for name in asked if name in entries]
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
        return self.reply(200, json.dumps(answer).encode())

    def fail(self, status, code, message=None):
        headers = {"X-Error-Code": code, "X-Error-Message": message}
        body = json.dumps({"error": message}).encode()
        self.reply(status, body, {name: value for name, value in headers.items() if value})

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass
