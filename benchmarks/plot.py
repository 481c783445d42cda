"""Draws the benchmark's JSON: python3 plot.py results.json picture.png. Needs matplotlib."""

import json
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

Row = dict[str, Any]

COLORS = {"Cementite": "#1f6fb2", "MFEM on the GPU": "#e08a1e", "MFEM on one CPU core": "#999999"}


def owner(row: Row) -> str | None:
    if row["variant"].startswith("MFEM"):
        return "MFEM on one CPU core" if "core" in row["variant"] else "MFEM on the GPU"
    return None if row["variant"].startswith(("deal.II", "the how-to")) else "Cementite"


def best_rates(rows: list[Row]) -> dict[str, dict[str, float]]:
    """For each case that MFEM ran too, each library's best rate, in millions a second."""
    cases: dict[str, dict[str, float]] = {}
    for row in rows:
        if name := owner(row):
            rates = cases.setdefault(f"{row['case']} ({row['unit']})", {})
            rates[name] = max(rates.get(name, 0.0), row["rate"] / 1e6)
    return {case: rates for case, rates in cases.items() if len(rates) > 1}


def draw(results: dict[str, Any], picture: str) -> None:
    cases = best_rates(results["results"])
    if not cases:
        sys.exit("no case has both our figure and MFEM's; build the benchmark with MFEM")
    figure = Figure(figsize=(8, 1.2 + 0.45 * len(cases)), layout="constrained")
    axes = figure.subplots()
    for name, color in COLORS.items():
        shift = -0.2 if name == "Cementite" else 0.2
        found = {k + shift: rates[name] for k, rates in enumerate(cases.values()) if name in rates}
        bars = axes.barh(list(found), list(found.values()), 0.4, color=color, label=name)
        labels = [f"{rate:.3g}" if rate < 100 else f"{rate:,.0f}" for rate in found.values()]
        axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.set_yticks(range(len(cases)), list(cases))
    axes.invert_yaxis()
    axes.set(xscale="log", xlabel="millions a second", title=results["device"])
    axes.margins(x=0.08, y=0.02)
    axes.legend(
        loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=3.5, ncols=3, frameon=False
    )
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    draw(json.loads(Path(sys.argv[1]).read_text()), sys.argv[2])
