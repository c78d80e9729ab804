"""Transfers with the Hugging Face Hub, with failures that give their true cause."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lidwh.errors import LidwhError

ANSWER_SECONDS = 5

_COMMIT = re.compile(r"[0-9a-f]{7,40}")


class HubError(LidwhError):
    """The hub could not be reached, or did not give what was asked."""


class AccessError(HubError):
    """The repository is gated or private."""


class Snapshot(NamedTuple):
    folder: Path
    commit: str


class Listing(NamedTuple):
    commit: str
    files: list[str]
    card: dict[str, Any]


@dataclass(frozen=True)
class Repository:
    name: str
    revision: str = "main"
    kind: str = "model"

    def cached(self, filenames: Sequence[str] = ()) -> Snapshot | None:
        """The local cache's copy of this revision, if it holds these files."""
        from huggingface_hub import constants

        cache = Path(constants.HF_HUB_CACHE, "--".join([f"{self.kind}s", *self.name.split("/")]))
        reference = cache / "refs" / self.revision
        commit = reference.read_text() if reference.is_file() else self.revision
        folder = cache / "snapshots" / commit
        found = folder.is_dir() and all((folder / name).exists() for name in filenames)
        return Snapshot(folder, commit) if found else None

    def download(self, filenames: Sequence[str]) -> Snapshot:
        """Fetch some files. A pinned revision that is in the cache needs no network."""
        import huggingface_hub as hub

        cached = self.cached(filenames)
        if cached and _COMMIT.fullmatch(self.revision):
            return cached
        where: dict[str, Any] = {"repo_type": self.kind, "revision": self.revision}
        try:
            with self.explained():
                for filename in filenames:
                    # The download retries for a long time, and then blames the connection for
                    # any refusal. One request of our own fails quickly and keeps the answer.
                    url = hub.hf_hub_url(self.name, filename, **where)
                    hub.get_hf_file_metadata(url, timeout=ANSWER_SECONDS)
                    path = Path(hub.hf_hub_download(self.name, filename, **where))
                    folder = path.parents[filename.count("/")]
                    where["revision"] = folder.name  # Every file from one commit.
        except HubError:
            if cached is None:
                raise
            return cached
        return Snapshot(folder, folder.name)

    def listing(self) -> Listing:
        """The repository's files. Without the hub, those in the local cache."""
        import huggingface_hub as hub

        try:
            with self.explained():
                info = hub.repo_info(
                    self.name, revision=self.revision, repo_type=self.kind, timeout=ANSWER_SECONDS
                )
        except HubError:
            # Part of a model fails to load, but part of a dataset would give wrong scores.
            if self.kind != "model" or not (cached := self.cached()):
                raise
            return Listing(cached.commit, sorted(path.name for path in cached.folder.iterdir()), {})
        card = getattr(info, "card_data", None)
        files = sorted(file.rfilename for file in getattr(info, "siblings", None) or [])
        return Listing(str(info.sha), files, card.to_dict() if card else {})

    def upload(self, folder: Path, *, public: bool) -> str:
        """Open a pull request on a dataset, or commit to a Space. Return the page's address."""
        import huggingface_hub as hub

        is_space = self.kind == "space"
        if hub.get_token() is None:
            raise LidwhError("Publishing needs a token with write access. Run `hf auth login`.")
        with self.explained("publish to"):
            if is_space:
                space_url = hub.create_repo(
                    self.name,
                    repo_type="space",
                    space_sdk="static",
                    private=not public,
                    exist_ok=True,
                )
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

    @contextmanager
    def explained(self, action: str = "get") -> Iterator[None]:
        """Turn the hub client's errors into one message."""
        from huggingface_hub import constants, errors

        try:
            yield
        except Exception as error:
            failure = HubError
            if isinstance(error, errors.GatedRepoError):
                page = f"{constants.ENDPOINT}/{'datasets/' * (self.kind == 'dataset')}{self.name}"
                failure = AccessError
                cause = f"it is gated. Accept its terms at {page}, then run `hf auth login`"
            elif isinstance(error, errors.RepositoryNotFoundError):
                failure = AccessError
                cause = (
                    "it does not exist, or it is private. "
                    "Ask its owners for access, then run `hf auth login`"
                )
            elif isinstance(error, errors.HfHubHTTPError):
                status = f"{error.response.status_code} {error.response.reason_phrase}"
                cause = f"the server answered HTTP {status} for {error.response.url.path}"
            elif isinstance(error, errors.OfflineModeIsEnabled):
                cause = "HF_HUB_OFFLINE is set"
            else:
                cause = f"{type(error).__name__}: {str(error.__cause__ or error).rstrip('.')}"
            raise failure(
                f"Cannot {action} {self.name} at {constants.ENDPOINT}: {cause}."
            ) from error
