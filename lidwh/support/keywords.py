"""Turns a mistyped keyword of a public method into an error that names the right ones."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import ParamSpec, TypeVar

from lidwh.errors import LidwhError, listing, suggestion

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Method = Callable[Arguments, Result]


def known_keywords(*more: type) -> Callable[[Method[Arguments, Result]], Method[Arguments, Result]]:
    """Refuse a keyword that is neither the method's own nor a field of one of these classes."""

    def decorate(method: Method[Arguments, Result]) -> Method[Arguments, Result]:
        own = [
            each for each in inspect.signature(method).parameters.values() if each.name != "self"
        ]
        known = [each.name for each in own if each.kind is not each.VAR_KEYWORD]
        known += [field.name for kind in more for field in fields(kind) if field.name not in known]

        @wraps(method)
        def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            for name in keywords.keys() - known:
                raise LidwhError(
                    f"{method.__name__} has no keyword {name!r}.{suggestion(name, known)} "
                    f"It takes {listing(known, most=40)}."
                )
            return method(*arguments, **keywords)

        return checked

    return decorate
