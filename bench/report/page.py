"""Writes the figures' part of the manual's page on performance. The rest of the page stays as it is."""

from __future__ import annotations

import shutil
import textwrap
from pathlib import Path

from cases import read_cases
from results import Results
from tables import paragraphs

START, END = "<!-- From here, `make bench ARGS=--write-docs` writes this page. -->", "<!-- Down to here. -->"
PLOTS = {
    "summary": "The best peer's time over Tutti's, in each case",
    "headline": "The same, part by part",  # for the README
    "messages": "Time for one message, by its size",
    "hosts": "Time for one message between two hosts, by its size",
    "sweep": "Tutti's time across its thresholds",
}


def fill(paragraph: str) -> str:
    is_prose = not paragraph.startswith(("|", "-", "!"))
    return textwrap.fill(paragraph, 120, break_on_hyphens=False) if is_prose else paragraph


def write_page(results: Results, page: Path, plot_folder: Path) -> None:
    plots = {}
    for name, caption in PLOTS.items():
        if (drawn := plot_folder / f"{name}.svg").exists():
            (page.parent / "plots").mkdir(exist_ok=True)
            shutil.copy(drawn, page.parent / "plots")
            plots[name] = f"![{caption}](plots/{drawn.name})"

    cases = [case for case in read_cases() if results.covers(case)]
    methods = sorted({results.methods[case.label] for case in cases})
    commands = " and ".join(f'`make bench ARGS="{method}"`' for method in methods)
    origin = f"Measured by {commands}; [the benchmark](../bench/README.md) explains the cases and the method."
    figures = "\n\n".join([START, *map(fill, [origin, *paragraphs(results, cases, plots)]), END])

    before, _, rest = (page.read_text() if page.exists() else "# Performance\n").partition(START)
    after = rest.partition(END)[2] or "\n"
    page.write_text(f"{before.rstrip()}\n\n{figures}{after}")
