"""Downloads from the Hugging Face Hub, with failures that give their true cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lidwh.errors import LidwhError

ANSWER_SECONDS = 5


def download(repository: str, filename: str, *, kind: str, revision: str) -> Path:
    """Return one file at a commit, from the hub's local cache if it is there."""
    import huggingface_hub as hub

    with explained(repository, kind):
        cached = hub.try_to_load_from_cache(repository, filename, revision=revision, repo_type=kind)
        if isinstance(cached, str):
            return Path(cached)
        # The download retries for a long time and then blames the connection for any refusal.
        # One request of our own fails quickly and keeps the server's answer.
        url = hub.hf_hub_url(repository, filename, repo_type=kind, revision=revision)
        hub.get_hf_file_metadata(url, timeout=ANSWER_SECONDS)
        return Path(hub.hf_hub_download(repository, filename, repo_type=kind, revision=revision))


@contextmanager
def explained(repository: str, kind: str) -> Iterator[None]:
    """Turn the hub client's errors into one message."""
    from huggingface_hub import constants, errors

    try:
        yield
    except Exception as error:
        if isinstance(error, errors.GatedRepoError):
            page = f"{constants.ENDPOINT}/{'datasets/' if kind == 'dataset' else ''}{repository}"
            cause = f"it is gated. Accept its terms at {page}, then run `hf auth login`"
        elif isinstance(error, errors.RepositoryNotFoundError):
            cause = "it does not exist, or it is private and needs `hf auth login` with access"
        elif isinstance(error, errors.HfHubHTTPError):
            status = f"{error.response.status_code} {error.response.reason_phrase}"
            cause = f"the server answered HTTP {status}"
        elif isinstance(error, errors.OfflineModeIsEnabled):
            cause = "HF_HUB_OFFLINE is set"
        else:
            cause = f"{type(error).__name__}: {str(error.__cause__ or error).rstrip('.')}"
        raise LidwhError(f"Cannot get {repository} from {constants.ENDPOINT}: {cause}.") from error
