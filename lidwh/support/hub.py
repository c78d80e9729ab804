"""Transfers with the Hugging Face Hub, with failures that give their true cause."""

import logging
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from lidwh.errors import LidwhError

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_COMMIT = re.compile(r"[0-9a-f]{7,40}")


class HubError(LidwhError):
    """The hub could not be reached, or did not give what was asked."""


class AccessError(HubError):
    """The repository is gated or private, or the token is not accepted."""


class Snapshot(NamedTuple):
    """A repository's files at one commit, in the local cache."""

    folder: Path
    commit: str


class Listing(NamedTuple):
    """A repository's commit, files and card."""

    commit: str
    files: list[str]
    card: dict[str, Any]


@dataclass(frozen=True)
class Repository:
    """A model, a dataset or a Space on the hub, at one revision."""

    name: str
    revision: str = "main"
    kind: str = "model"

    def cached(self, filenames: Sequence[str] = ()) -> Snapshot | None:
        """The local cache's copy of this revision, if it holds these files."""
        from huggingface_hub import constants

        cache = Path(constants.HF_HUB_CACHE, "--".join([f"{self.kind}s", *self.name.split("/")]))
        reference = cache / "refs" / self.revision
        commit = reference.read_text() if reference.is_file() else self.revision
        folders = cache.glob(f"snapshots/{commit}*") if _COMMIT.fullmatch(commit) else []
        whole = (each for each in folders if all((each / name).exists() for name in filenames))
        return next((Snapshot(folder, folder.name) for folder in whole), None)

    def download(self, filenames: Sequence[str]) -> Snapshot:
        """Fetch some files. A pinned revision that is in the cache needs no network."""
        cached = self.cached(filenames)
        if cached and _COMMIT.fullmatch(self.revision):
            return cached
        try:
            return self._get(partial(self._download, filenames))
        except HubError:
            if cached is None:
                raise
            return cached

    def _download(self, filenames: Sequence[str], token: bool | None) -> Snapshot:
        import huggingface_hub as hub

        # This also fails quickly where there is no hub, which a download does not.
        commit = self._list(token).commit
        # The client takes no short hash. A branch goes by its name, which the cache remembers.
        revision = commit if _COMMIT.fullmatch(self.revision) else self.revision
        for name in filenames:
            where: dict[str, Any] = {"repo_type": self.kind, "revision": revision, "token": token}
            path = _despite_server_errors(partial(hub.hf_hub_download, self.name, name, **where))
            folder = Path(path).parents[name.count("/")]
            revision = folder.name  # Every file from one commit.
        return Snapshot(folder, folder.name)

    def listing(self) -> Listing:
        """The repository's files. Without the hub, those in the local cache."""
        try:
            return self._get(self._list)
        except HubError:
            # Part of a model fails to load, but part of a dataset would give wrong scores.
            if self.kind != "model" or not (cached := self.cached()):
                raise
            return Listing(cached.commit, sorted(path.name for path in cached.folder.iterdir()), {})

    def _list(self, token: bool | None) -> Listing:
        """As `repo_info` does, but it waits out a 429 or a 503."""
        from huggingface_hub import constants

        utils = import_module("huggingface_hub.utils")  # It does not declare what it exports.
        place = f"{self.kind}s/{quote(self.name)}/revision/{quote(self.revision, safe='')}"
        response = utils.http_backoff(
            "GET",
            f"{constants.ENDPOINT}/api/{place}",
            headers=utils.build_hf_headers(token=token),
            timeout=constants.HF_HUB_ETAG_TIMEOUT,
            retry_on_exceptions=(),
        )
        utils.hf_raise_for_status(response)
        info = response.json()
        files = sorted(file["rfilename"] for file in info.get("siblings") or [])
        return Listing(info["sha"], files, info.get("cardData") or {})

    def _get(self, request: Callable[[bool | None], Result]) -> Result:
        """The hub refuses a bad token even where it needs none, so ask once more without it."""
        from huggingface_hub import errors, get_token

        with self.explained():
            try:
                return request(None)
            except errors.HfHubHTTPError as error:
                if error.response.status_code == HTTPStatus.UNAUTHORIZED and get_token():
                    with suppress(errors.HfHubHTTPError):
                        result = request(False)
                        log.warning(f"The hub refused your token, but {self.name} needs none.")
                        return result
                raise

    def upload(self, folder: Path, *, public: bool) -> str:
        """Open a pull request on a dataset, or commit to a Space. Return the page's address."""
        import huggingface_hub as hub

        is_space = self.kind == "space"
        if hub.get_token() is None:
            raise LidwhError("Publishing needs a token with write access. Run `hf auth login`.")
        space_url = self._open_space(public=public) if is_space else None
        with self.explained("publish to"):
            files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
            commit = hub.create_commit(
                self.name,
                [
                    hub.CommitOperationAdd(path.relative_to(folder).as_posix(), path)
                    for path in files
                ],
                commit_message="Add results from lidwh",
                repo_type=self.kind,
                create_pr=not is_space,
            )
        return str(space_url if is_space else commit.pr_url)

    def _open_space(self, *, public: bool) -> str:
        """Make the Space if it is new. One that exists keeps its visibility, so that is checked."""
        import huggingface_hub as hub

        with self.explained("publish to"):
            url = hub.create_repo(
                self.name, repo_type="space", space_sdk="static", private=not public, exist_ok=True
            )
            is_private = hub.repo_info(url.repo_id, repo_type="space").private
        if not (is_private or public):
            raise LidwhError(
                f"{self.name} is a public Space, so nothing was sent. Add --public to show the "
                "report to everyone, or name another Space."
            )
        if is_private and public:
            log.warning(
                f"{self.name} is a private Space, and stays so until you change its settings."
            )
        return str(url)

    @contextmanager
    def explained(self, action: str = "get") -> Iterator[None]:
        """Turn the hub client's errors into one message."""
        from huggingface_hub import constants, errors

        try:
            yield
        except Exception as error:
            # A download blames the connection for most refusals, and has the true one inside.
            is_wrapped = isinstance(error, errors.LocalEntryNotFoundError)
            inner = (is_wrapped and error.__cause__) or error
            failure, cause = self._cause(inner)
            said = " ".join((getattr(inner, "server_message", None) or "").split())
            raise failure(
                f"Cannot {action} {self.name} at {constants.ENDPOINT}: {cause}."
                + (f' The hub says: "{said[:500]}"' if said else "")
            ) from error

    def _cause(self, error: BaseException) -> tuple[type[HubError], str]:
        from huggingface_hub import constants, errors

        log_in = "run `hf auth login`"
        if isinstance(error, errors.GatedRepoError):
            page = (
                f"{constants.ENDPOINT}/{('datasets/' if self.kind == 'dataset' else '')}{self.name}"
            )
            return AccessError, f"it is gated. Accept its terms at {page}, then {log_in}"
        if isinstance(error, errors.RepositoryNotFoundError):
            advice = f"Ask its owners for access, then {log_in}"
            return AccessError, f"it does not exist, or it is private. {advice}"
        if isinstance(error, errors.HfHubHTTPError):
            response = error.response
            if response.status_code == HTTPStatus.UNAUTHORIZED:
                return AccessError, f"your token is not accepted. To replace it, {log_in}"
            status = f"{response.status_code} {response.reason_phrase}"
            return HubError, f"the server answered HTTP {status} for {response.url.path}"
        if isinstance(error, errors.OfflineModeIsEnabled):
            return HubError, "HF_HUB_OFFLINE is set"
        return HubError, f"{type(error).__name__}: {str(error.__cause__ or error).rstrip('.')}"


def _despite_server_errors(download: Callable[[], Result]) -> Result:
    """The client tries again after any passing fault but a 5xx for the file's content."""
    from huggingface_hub import errors

    for seconds in (1, 2, 4, 8):
        try:
            return download()
        except errors.HfHubHTTPError as error:
            if not error.response.is_server_error:
                raise
        time.sleep(seconds)
    return download()
