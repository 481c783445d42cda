"""Times the command deck as a whole process, from a deck to all its files of results.

The cases of the bracket and the plate need gmsh, and run CalculiX on the same deck and the same
number of threads, if `ccx` is installed. The cases `large` are for a GPU, and need only Python.
"""

import argparse
import json
import re
import shutil
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import calculix
import large_deck
from whole_runs import BRACKET, SHEET, Case, absolute, make_parser, mesh_of, timed

SMALL = {
    "bracket-static": BRACKET,
    "bracket-modal": replace(BRACKET, modes=6, density=7.8e-9),
    "bracket-thermal": replace(BRACKET, heat=("wall", "under")),
    "plate-static": replace(SHEET, pressure=1e-4),
    "plate-modal": replace(SHEET, modes=6, density=2.7e-9),
    "plate-thermal": replace(SHEET, heat=("root", "top")),
}
LARGE = ["large-static", "large-plastic"]
MESHES = {
    "bracket": Case("bracket", 4.6, [], ""),
    "plate": Case("plate", 6, [], "", part="plate", thickness=1),
}


def time_small(name: str, path: Path, options: argparse.Namespace) -> dict[str, Any]:
    job = SMALL[name]
    calculix.write_job(mesh_of(MESHES[name.split("-")[0]], ".inp", options.meshes), job, path)
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(options.threads))
    programs = {"seconds": str(options.programs / "deck")}
    programs |= {"calculix_seconds": "ccx"} if shutil.which("ccx") else {}
    times: dict[str, list[float]] = {key: [] for key in programs}
    results = {}
    # The programs take turns, so that a change in the machine's load affects both.
    for _ in range(options.runs):
        for key, program in programs.items():
            times[key].append(timed([program, "-i", path.stem], path.parent, threads)[0])
            results[program] = calculix.main_result(path, job)
    if max(results.values()) > min(results.values()) * (1 + 1e-3):
        sys.exit(f"the results of {name} differ: {results}")
    return {key: statistics.median(values) for key, values in times.items()}


def time_large(name: str, path: Path, options: argparse.Namespace) -> dict[str, Any]:
    dofs, load = large_deck.write_bracket(path, options.layers, name.endswith("plastic"))
    command = [str(options.programs / "deck"), path.name]
    times = [timed(command, path.parent, {})[0] for _ in range(options.runs)]
    reaction = float(path.with_suffix(".dat").read_text().split()[-1])
    if abs(reaction / load - 1) > 1e-4:
        sys.exit(f"the wall bears {reaction}, and not {load}")
    written = sum(file.stat().st_size for file in path.parent.iterdir() if file != path)
    return {"seconds": statistics.median(times), "dofs": dofs, "written_bytes": written}


def main() -> None:
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("--disk", type=absolute, default=Path.cwd(), help="where to write, and then remove, jobs")
    add("--cases", default="^bracket|^plate", help="a regex for " + ", ".join([*SMALL, *LARGE]))
    add("--threads", type=int, default=1, help="of both programs, on the bracket and the plate")
    add("--layers", type=int, default=7, help="the size of the large cases; 7 gives 1 M dofs")
    add("--runs", type=int, default=3, help="runs of each case, of which the median counts")
    add("--json", type=Path, help="also write the results to this file")
    options = parser.parse_args()
    names = [name for name in [*SMALL, *LARGE] if re.search(options.cases, name)]
    if not names or min(options.runs, options.threads, options.layers) < 1:
        parser.error("nothing to run; check --cases and the counts")
    results = {}
    for name in names:
        with tempfile.TemporaryDirectory(dir=options.disk) as folder:
            measure = time_small if name in SMALL else time_large
            result = results[name] = measure(name, Path(folder) / "job.inp", options)
        if "calculix_seconds" in result:
            result["speed_up"] = result["calculix_seconds"] / result["seconds"]
        print(f"{name}: " + ", ".join(f"{key} {value:.3g}" for key, value in result.items()))
        sys.stdout.flush()
    if options.json:
        options.json.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
