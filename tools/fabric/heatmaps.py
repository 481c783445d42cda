#!/usr/bin/env python3
"""Draws a heat map of each case in the text that cementite-fabric prints. Needs matplotlib."""

import argparse
import math
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from matplotlib.figure import Figure


@dataclass
class Case:
    name: str
    unit: str = ""
    columns: list[str] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)
    matrix: list[list[float]] = field(default_factory=list)

    def values(self) -> list[float]:
        return [value for row in self.matrix for value in row if not math.isnan(value)]


def read_row(case: Case, line: str) -> None:
    label, *cells = line.split("\t")
    if not case.columns:
        case.columns = cells
    elif len(cells) != len(case.columns):
        raise ValueError(f"{len(cells)} values for {len(case.columns)} columns")
    else:
        case.rows.append(label)
        case.matrix.append([math.nan if cell == "N/A" else float(cell) for cell in cells])


def read_cases(lines: Iterable[str]) -> list[Case]:
    """Those that ran to their end. Other lines, such as a launcher's, are passed over."""
    cases = []
    case = None
    for number, raw in enumerate(lines, start=1):
        line = raw.rstrip("\r\n")
        if start := re.fullmatch(r"Running (\w+)", line):
            case = Case(start[1])
        elif case and line.startswith("Unit "):
            case.unit = line.removeprefix("Unit ")
        elif case and line == f"Done {case.name}":
            cases += [case] if case.values() else []
            case = None
        elif case and "\t" in line:
            try:
                read_row(case, line)
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from error
    if not cases:
        raise ValueError("no case has run in this text; give it the output of cementite-fabric")
    return cases


def limits(case: Case, options: argparse.Namespace) -> tuple[float, float]:
    values = case.values()
    lower, upper = options.heatmap_lower_limit, options.heatmap_upper_limit
    if lower > max(values):
        raise ValueError(f"the lower limit {lower} is above all values of {case.name}")
    if upper is not None and upper < max(min(values), lower):
        raise ValueError(f"the upper limit {upper} is below the lower, or all of {case.name}")
    return lower, max(values) if upper is None else upper


def draw(case: Case, options: argparse.Namespace) -> Figure:
    lower, upper = limits(case, options)
    values = case.values()
    figure = Figure(figsize=(options.plot_size, options.plot_size), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(case.matrix, vmin=lower, vmax=upper, aspect="auto")
    bar = figure.colorbar(image)
    bar.set_label(case.unit, fontsize=options.legend_fontsize)
    bar.ax.tick_params(labelsize=options.legend_fontsize)
    summary = f"min {min(values):.2f}, mean {sum(values) / len(values):.2f}, max {max(values):.2f}"
    axes.set_title(f"{case.name}\n{summary} {case.unit}", fontsize=options.title_fontsize)

    cell = 72 * options.plot_size / max(len(case.rows), len(case.columns), 8)  # in points
    size = max(1.0, cell / 6 * options.data_fontsize_scaling_factor)
    axes.set_xticks(range(len(case.columns)), case.columns, fontsize=size, parse_math=False)
    axes.set_yticks(range(len(case.rows)), case.rows, fontsize=size, parse_math=False)
    for i, row in enumerate(case.matrix):
        for j, value in enumerate(row):
            if not math.isnan(value):
                color = "black" if value > (lower + upper) / 2 else "white"
                axes.text(j, i, f"{value:.2f}", ha="center", va="center", size=size, color=color)
    return figure


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="by default, standard input")
    parser.add_argument("--version", action="version", version="%(prog)s (Cementite) 0.1.0")
    parser.add_argument("-p", "--path", type=Path, default=Path(), help="the images' folder")
    parser.add_argument("-l", "--heatmap_lower_limit", type=float, default=0)
    parser.add_argument("-u", "--heatmap_upper_limit", type=float, help="the largest value")
    parser.add_argument("--title_fontsize", type=positive, default=32)
    parser.add_argument("--legend_fontsize", type=positive, default=24)
    parser.add_argument("--data_fontsize_scaling_factor", type=positive, default=1)
    parser.add_argument("--plot_size", type=positive, default=32, help="in inches")
    parser.add_argument("--file_format", choices=["png", "svg", "pdf"], default="png")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    try:
        content = options.file.read_bytes() if options.file else sys.stdin.buffer.read()
        cases = read_cases(content.decode(errors="replace").split("\n"))
        for case in cases:
            limits(case, options)  # before any image is written
        options.path.mkdir(parents=True, exist_ok=True)
        for case in cases:
            target = options.path / f"{case.name}.{options.file_format}"
            draw(case, options).savefig(target)
            print(target)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
