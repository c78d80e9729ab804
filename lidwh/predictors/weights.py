"""Where a model's weights come from, and what identifies them."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lidwh.errors import LidwhError
from lidwh.support.hub import Repository

_ANSWER_SECONDS = 10
_TRANSFORMER_SUFFIXES = (".json", ".model", ".txt", ".safetensors", ".bin")


class Fetched(NamedTuple):
    """Weights that are on this machine. `path` is the file of a one-file model, else its folder."""

    path: Path
    revision: str


@dataclass(frozen=True)
class HubWeights:
    """Weights in a repository on the Hugging Face Hub."""

    repository: Repository
    files: tuple[str, ...] = ()  # None given: those of a transformer, from the listing.

    @property
    def source(self) -> str:
        """The repository, as a run's record names it."""
        return f"hf:{self.repository.name}"

    def is_cached(self) -> bool:
        """Whether they need no download."""
        return self.repository.cached(self.files or ["config.json"]) is not None

    def fetch(self) -> Fetched:
        """Download them, unless they are cached."""
        files = self.files or transformer_files(self.repository.listing().files)
        folder, commit = self.repository.download(files)
        revision = f"{self.repository.name}@{commit}"
        if len(self.files) == 1:
            return Fetched(folder / files[0], f"{revision}/{files[0]}")
        return Fetched(folder, revision)


@dataclass(frozen=True)
class GitHubWeights:
    """One file at one commit on GitHub."""

    repository: str
    commit: str
    files: tuple[str]

    @property
    def source(self) -> str:
        """The repository, as a run's record names it."""
        return f"github.com/{self.repository}"

    def _path(self) -> Path:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        return cache / "lidwh" / self.commit / self.files[0]

    def is_cached(self) -> bool:
        """Whether it needs no download."""
        return self._path().exists()

    def fetch(self) -> Fetched:
        """Download it, unless it is cached."""
        import urllib.request

        path = self._path()
        if not path.exists():
            host = os.environ.get("LIDWH_GITHUB_ENDPOINT", "https://raw.githubusercontent.com")
            url = f"{host}/{self.repository}/{self.commit}/{self.files[0]}"
            try:
                with urllib.request.urlopen(url, timeout=_ANSWER_SECONDS) as response:
                    content = response.read()
            except OSError as error:
                raise LidwhError(f"Cannot get {url}: {error}.") from error
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(f".{os.getpid()}.partial")
            partial.write_bytes(content)
            partial.replace(path)
        return Fetched(path, f"{self.repository}@{self.commit}")


Weights = HubWeights | GitHubWeights


def transformer_files(names: list[str]) -> list[str]:
    """Choose the configuration, the tokenizer and one of the copies of the weights."""
    if "config.json" not in names:
        raise LidwhError("It has no config.json, so it is not a transformers model.")
    has_safetensors = any(name.endswith(".safetensors") for name in names)
    return [
        name
        for name in names
        if "/" not in name
        and name.endswith(_TRANSFORMER_SUFFIXES)
        and (
            not name.endswith(".bin") or (name.startswith("pytorch_model") and not has_safetensors)
        )
    ]


def local_copy(weights: Weights, path: Path) -> Path:
    """Find a model's files in the file or folder that the user gave."""
    if len(weights.files) == 1:
        name = Path(weights.files[0]).name
        wanted = [path / name if path.is_dir() else path]
    else:
        wanted = [path / name for name in weights.files or ["config.json"]]
    if missing := [str(file) for file in wanted if not file.is_file()]:
        raise LidwhError(f"The local copy lacks {', '.join(missing)}.")
    return wanted[0] if len(weights.files) == 1 else path


def files_of(path: Path) -> list[Path]:
    """A file itself, or those directly in a folder."""
    return sorted(filter(Path.is_file, path.glob("[!.]*"))) if path.is_dir() else [path]


def content_hash(path: Path) -> str:
    """The SHA-256 of a file, or of a folder's files."""
    digests = []
    for file in files_of(path):
        with file.open("rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    joined = digests[0] if path.is_file() else hashlib.sha256("".join(digests).encode()).hexdigest()
    return f"sha256:{joined}"
