"""Writes the glossary's table of views into docs/sql.md. With --check, fails if it differs."""

import re
import sys
from pathlib import Path

from lidwh.warehouse.glossary.views import public_views

PAGE = Path(__file__).parents[1] / "docs" / "sql.md"


def with_table(page: str) -> str:
    rows = (
        f"| `{name}` | {view.summary} | {', '.join(f'`{x.name}`' for x in view.columns)} |"
        for name, view in public_views().items()
    )
    table = "\n".join(["| View | Holds | Columns |", "|---|---|---|", *rows])
    between = r"(?s)(?<=<!-- views -->\n).*?(?=<!-- end of views -->)"
    return re.sub(between, lambda _: f"\n{table}\n\n", page)


if __name__ == "__main__":
    page = PAGE.read_text(encoding="utf-8")
    if "--check" in sys.argv:
        sys.exit(page != with_table(page))
    PAGE.write_text(with_table(page), encoding="utf-8")
