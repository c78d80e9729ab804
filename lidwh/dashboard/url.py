"""The URL holds every choice. It is written only when the user makes one, so Back undoes that."""

import streamlit as st

Values = dict[str, list[str]]

# A new value for one of these voids the choices that were made under it.
_DEPENDENTS = {
    "dataset": ("models", "model", "a", "b", "language", "side", "predicted", "label", "step"),
    "model": ("side", "predicted", "label"),
    "language": ("side", "predicted"),
    "side": ("predicted",),
    "corpus": ("labeller", "asked"),
    "labeller": ("asked",),
}
# What a page is about. It stays while the user chooses other things, even if it was a default.
_SUBJECTS = ("dataset", "model", "a", "b", "corpus", "labeller")


def begin() -> None:
    """Take the choices for this run of the page from the URL."""
    st.session_state["choices"] = _in_url()
    st.session_state["shown"] = {}


def _in_url() -> Values:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def for_links() -> Values:
    """Every choice. A quick second click carries an older URL, so these are the server's own."""
    return dict(st.session_state["choices"])


def read(name: str) -> list[str]:
    """The values of a choice."""
    return for_links().get(name, [])


def given(name: str) -> str | None:
    """The value of a choice, if it was made."""
    return next(iter(read(name)), None)


def one_of(name: str, options: list[str], default: str) -> str:
    """The option that a page is to show: the chosen one, if it is there, or else a default."""
    shown: dict[str, str] = st.session_state["shown"]
    if name in _SUBJECTS:  # A new ranking must not swap the model under the user's eyes.
        defaults = st.session_state.setdefault("defaults", {})
        key = (name, *(shown.get(each) for each in _parents(name)))
        default = defaults[key] = defaults[key] if defaults.get(key) in options else default
    if (asked := given(name)) is not None and asked not in options:
        for dependent in _DEPENDENTS.get(name, ()):
            st.session_state["choices"].pop(dependent, None)
    shown[name] = asked if asked in options else default
    return shown[name]


def _parents(name: str) -> list[str]:
    return [parent for parent, dependents in _DEPENDENTS.items() if name in dependents]


def _with(choices: dict[str, object]) -> Values:
    """The defaults that these were made under are written down too, so that they stay true."""
    shown: dict[str, str] = st.session_state["shown"]
    parents = {parent for name in choices for parent in _parents(name)}
    values = {name: [shown[name]] for name in _SUBJECTS if name in shown} | for_links()
    values |= {name: [shown[name]] for name in parents if name in shown}
    voided = [dependent for name in choices for dependent in _DEPENDENTS.get(name, ())]
    for name in (*choices, *voided):
        values.pop(name, None)
        shown.pop(name, None)
    for name, value in choices.items():
        listed = value if isinstance(value, list) else [] if value in (None, "") else [value]
        values[name] = list(map(str, listed))
    return {name: value for name, value in values.items() if value}


def choose(**choices: object) -> None:
    """Write some choices into the URL."""
    st.session_state["choices"] = _with(choices)
    keep()


def keep() -> None:
    """The callback of a control that makes no choice, so that it loses none either."""
    if _in_url() != for_links():
        st.query_params.from_dict(for_links())


def jump(page: str, **choices: object) -> None:
    """Ask for another page. This is for a callback, which cannot change the page itself."""
    st.session_state["choices"], st.session_state["jump"] = _with(choices), page


def take_jump() -> str | None:
    """Return the page that a callback asked for, once."""
    found: str | None = st.session_state.pop("jump", None)
    return found
