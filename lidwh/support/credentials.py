"""Keeps keys and passwords in a model's options out of everything that is stored or printed."""

import hashlib
import re
from collections.abc import Mapping
from functools import cache
from typing import TypeVar

Value = TypeVar("Value")

# These open a door and choose nothing, so a model is the same one without them.
_CREDENTIAL = re.compile(
    r"(api|access|auth|secret|private|subscription|bearer|hf)_?(key|token)$"
    r"|(secret|password|passwd|passphrase|credentials?|authorization)$"
)
# These may be secret, and may also choose what the model does.
_DOUBTFUL_NAME = re.compile(r"(key|token|secret)$|(^|_)(auth|bearer|cookie|pass|pwd?|dsn)(_|$)")
_DOUBTFUL_VALUE = re.compile(r"^(sk-|hf_|gh[po]_|AIza|AKIA|eyJ)[\w.-]{12}|Bearer |://([^/]*@|.*\?)")
_MASK = re.compile(r"hidden-[0-9a-f]{6}")


def without_secrets(options: Mapping[str, Value]) -> dict[str, Value | str]:
    """Leave out each credential, and put a short hash in place of what may be one."""
    kept: dict[str, Value | str] = {}
    for name, value in options.items():
        if str(value) in ("True", "False") or _MASK.fullmatch(str(value)):
            kept[name] = value
        elif not _CREDENTIAL.search(name):
            is_doubtful = _DOUBTFUL_NAME.search(name) or _DOUBTFUL_VALUE.search(str(value))
            kept[name] = _mask(str(value)) if is_doubtful else value
    return kept


@cache
def _mask(value: str) -> str:
    # A slow hash, so that guessing a short password from it is slow too.
    secret = value.encode(errors="surrogatepass")
    return "hidden-" + hashlib.scrypt(secret, salt=b"lidwh", n=2**14, r=8, p=1, dklen=3).hex()


def name_without_secrets(name: str, *, is_ensemble: bool = False) -> str:
    """A model's name without the options that hold a key."""

    def option(match: re.Match[str]) -> str:
        kept = without_secrets({match[1]: match[2]})
        return "".join(f"+{key}={value}" for key, value in kept.items())

    # In an ensemble's name, a comma or a bracket ends a member's last option.
    value = r"[^+,)]*" if is_ensemble else r"[^+]*"
    return re.sub(rf"\+(\w+)=({value})", option, name)
