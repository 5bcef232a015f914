"""How every generator reads its table and writes its results."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path


def logical_lines(path: Path) -> list[str]:
    """The file's lines without comments; an indented line continues the one before."""
    text = re.sub(r"#.*", "", path.read_text())
    return [line for line in re.sub(r"\n +", " ", text).splitlines() if line.strip()]


def write(path: Path, lines: Iterable[str]) -> None:
    """Leaves a file alone if it would not change, so that nothing is rebuilt for it."""
    text = "\n".join(lines) + "\n"
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
