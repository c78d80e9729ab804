"""Refuses an option that takes one value and was given several. Click would keep the last."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption


class _OneValueEach:
    def parse_args(self: Any, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            is_single = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if is_single and count > 1:
                ctx.fail(f"{option.opts[0]} takes one value, and was given {count} times.")
        before = ctx.find_root().params.get("warehouse") if ctx.parent else None
        if before and str(before) != values.get("warehouse", str(before)):
            ctx.fail("--warehouse takes one value, and was given one before the command too.")
        rest: list[str] = super().parse_args(ctx, args)  # type: ignore[misc]
        return rest


class Command(_OneValueEach, TyperCommand):
    """Every command of lidwh is one of these."""


class Group(_OneValueEach, TyperGroup):
    """The same for the options that come before a command."""
