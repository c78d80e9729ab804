"""A corpus on the Hugging Face hub. Its API is asked for the listing, and for no shard."""

import re
from collections.abc import Callable
from http import HTTPStatus
from importlib import import_module
from typing import TypeVar
from urllib.parse import unquote

from lidwh.corpus import downloads
from lidwh.corpus.downloads import Download, RefusedError
from lidwh.support.hub import HubError, Repository

Result = TypeVar("Result")

_PLACE = re.compile(
    r"hf://(?:(dataset|space)s/|(?!buckets/))([^/@]+/[^/@]+)"
    r"(?:@(refs/(?:convert|pr)/[^/]+|[^/]+))?/?(.*)",
    re.DOTALL,
)


def place_on_hub(url: str) -> tuple[Repository, str] | None:
    """The repository of an hf:// address, and the path in it."""
    if not (match := _PLACE.fullmatch(url)):
        return None
    return Repository(match[2], unquote(match[3] or "main"), match[1] or "model"), match[4]


def download(repository: Repository, path: str) -> Download:
    """Begin to fetch a file, with the user's token."""
    import huggingface_hub as hub

    url = hub.hf_hub_url(
        repository.name, path, repo_type=repository.kind, revision=repository.revision
    )
    try:
        return Download(url, import_module("huggingface_hub.utils").build_hf_headers())
    except RefusedError:
        try:
            with repository.explained():  # The hub's own client can tell why.
                hub.get_hf_file_metadata(url)
        except HubError as explained:
            raise RefusedError(str(explained)) from None
        raise


def patiently(repository: Repository, ask: Callable[[], Result]) -> Result:
    """Wait out the rate limit, which the hub's file system does not, and explain a refusal."""
    from huggingface_hub.errors import HfHubHTTPError

    with repository.explained("list"):
        for pause in downloads.PAUSES:
            try:
                return ask()
            except HfHubHTTPError as error:
                response = error.response
                if not (
                    response.is_server_error or response.status_code == HTTPStatus.TOO_MANY_REQUESTS
                ):
                    raise
                asked = max(pause, downloads.seconds_asked(response.headers))
                downloads.wait(asked, repository.name, f"HTTP {response.status_code}")
            except FileNotFoundError as error:  # It stands for any refusal.
                raise error.__cause__ or error from None
        return ask()
