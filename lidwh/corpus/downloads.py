"""Reads a file over HTTP as crawls' hosts ask: whole, in one request, and with patience."""

import io
import logging
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from typing import Any, NamedTuple

import requests
import urllib3

from lidwh.corpus.shards import SourceError
from lidwh.errors import LidwhError
from lidwh.version import VERSION

log = logging.getLogger(__name__)

# Common Crawl asks for a second at least. Together they are about twelve minutes.
PAUSES = (1, 1, 2, 4, 8, 15, 30, *[60] * 11)

_LONGEST_PAUSE = 900
_TIMEOUT_SECONDS = 60
_PASSING = {408, 429, 500, 502, 503, 504}
_BREAKS = (requests.RequestException, urllib3.exceptions.HTTPError)
_FEW_TRIES = 3  # At a server that has never answered, whose name may be mistyped.

_answering: set[str | None] = set()


class RefusedError(SourceError):
    """It wants credentials, or other ones."""


class Description(NamedTuple):
    """A file's size, and something that changes with its content."""

    bytes: int
    stamp: str


@cache
def _session() -> requests.Session:
    session = requests.Session()
    session.headers.update({"User-Agent": f"lidwh/{VERSION}", "Accept-Encoding": "identity"})
    return session


def _request(method: str, url: str, headers: Mapping[str, str]) -> requests.Response:
    """Wait out a busy server and a broken connection."""
    host = urllib3.util.parse_url(url).netloc
    for tries, pause in enumerate([*PAUSES, None], 1):
        try:
            response = _session().request(
                method, url, headers=dict(headers), stream=True, timeout=_TIMEOUT_SECONDS
            )
        except _BREAKS as error:
            cause, asked = f"{type(error).__name__}: {error}", 0.0
            if host not in _answering and tries >= _FEW_TRIES and _is_unreachable(error):
                break
        else:
            _answering.add(host)
            cause = f"HTTP {response.status_code} {response.reason}"
            if response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                response.close()
                raise RefusedError(f"{url} is refused, with {cause}.")
            if response.status_code not in _PASSING:
                return response
            response.close()
            asked = seconds_asked(response.headers)
        if pause is not None:
            wait(max(pause, asked), url, cause)
    raise SourceError(f"{url} cannot be fetched ({cause}). Run the same command again to resume.")


def _is_unreachable(error: Exception) -> bool:
    """A connection that was made and then broke is a sign of life."""
    return not isinstance(next(iter(error.args), None), urllib3.exceptions.ProtocolError)


def seconds_asked(headers: Mapping[str, str]) -> float:
    """How long a server says to wait, in the standard header or in the Hugging Face hub's."""
    with suppress(KeyError, urllib3.exceptions.InvalidHeader):
        return urllib3.Retry().parse_retry_after(headers["Retry-After"])
    spent = re.search(r"r=0;\s*t=(\d+)", headers.get("RateLimit", ""))
    return int(spent[1]) if spent else 0


def wait(seconds: float, place: str, cause: str) -> None:
    """Pause before trying again, and say so if it is for long."""
    if (seconds := min(seconds, _LONGEST_PAUSE)) > 10:
        log.info(f"{place}: {cause}. Waiting {seconds:.0f} s.")
    time.sleep(seconds)


def describe(url: str) -> Description | None:
    """Ask for a file's size and stamp, without its content. None if it is not there."""
    try:
        response = _request("HEAD", url, {})
    except RefusedError:  # An address may be signed for GET alone.
        response = None
    if response is None or response.status_code in (405, 501):
        response = _request("GET", url, {})
    with response:
        size = int(response.headers.get("Content-Length", 0))
        return Description(size, _stamp(response)) if response.ok else None


def _stamp(response: requests.Response) -> str:
    return response.headers.get("ETag") or response.headers.get("Last-Modified") or ""


class Download(io.RawIOBase):
    """A file's bytes as they arrive. After a break it asks for the rest."""

    def __init__(self, url: str, headers: Mapping[str, str] | None = None) -> None:
        self._url, self._headers, self._position = url, dict(headers or {}), 0
        self._response = _request("GET", url, self._headers)
        if not self._response.ok:
            raise LidwhError(f"the server answered HTTP {self._response.status_code}.")
        self._stamp, self._repeated = _stamp(self._response), 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        for pause in PAUSES:
            try:
                data = self._next(len(buffer))
            except _BREAKS as error:
                wait(pause, self._url, "the connection broke")
                self._resume()
                cause = error
            else:
                buffer[: len(data)] = data
                self._position += len(data)
                return len(data)
        raise SourceError(
            f"{self._url} keeps breaking off ({cause}). Run the same command again to resume."
        )

    def _next(self, size: int) -> bytes:
        """urllib3 raises if the content is shorter than was stated."""
        raw = self._response.raw
        while self._repeated:
            if not (skipped := raw.read1(min(self._repeated, 1 << 20), decode_content=False)):
                raise LidwhError("it has changed on the server while it was read.")
            self._repeated -= len(skipped)
        return bytes(raw.read1(size, decode_content=False))

    def _resume(self) -> None:
        self._response.close()
        rest = self._headers | {"Range": f"bytes={self._position}-"}
        self._response = response = _request("GET", self._url, rest)
        if not response.ok or _stamp(response) != self._stamp:
            raise LidwhError("it has changed on the server while it was read.")
        # A server that knows no ranges sends it all again.
        self._repeated = 0 if response.status_code == HTTPStatus.PARTIAL_CONTENT else self._position

    def close(self) -> None:
        with suppress(AttributeError):  # It may never have opened.
            self._response.close()
        super().close()
