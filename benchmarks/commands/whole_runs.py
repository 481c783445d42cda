"""Times the commands as whole processes, from a mesh file of a part to the output file.

Beside each run it times a plain write of as many bytes as the run has written. The cases whose
names start with `one-core` also run CalculiX on the same mesh, if `ccx` is installed.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import calculix

HERE = Path(__file__).resolve().parent
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
REACTION = 1200  # the traction times the tip's area

ELASTICITY = "elasticity --young 210000 --clamp bolts --fix wall=x --traction tip=0,0,-2".split()
# Steel in mm, s and W. In 100 steps the heat spreads over most of the part.
HEAT = (
    "heat --refine 1 --conductivity 0.05 --capacity 0.0036 --dirichlet wall=100 --initial 20 "
    "--convection under=1e-4,20 --dt 1 --steps 100"
).split()


@dataclass(frozen=True)
class Case:
    name: str
    mesh_size: float  # Gmsh's h, in mm
    command: list[str]
    output: str
    job: calculix.Job | None = None  # if there is one, both programs run on one core
    part: str = "bracket"
    thickness: float | None = None  # of the plate, in mm


def plate(name: str, command: str, job: calculix.Job, thickness: float = 1) -> Case:
    words = f"{command} --young 70000 --poisson 0.33 --clamp root".split()
    return Case(f"one-core-{name}", 6, words, "result.vtu", job, "plate", thickness)


def mount(poisson: float) -> Case:
    words = "elasticity --young 210000 --young rubber=5 --clamp base --pressure top=0.5".split()
    words += ["--poisson", "0.3", "--poisson", f"rubber={poisson}"]
    job = calculix.Job({"steel": STEEL, "rubber": (5, poisson)}, {"base": "1,3"}, pressure=0.5)
    return Case(f"one-core-rubber-{poisson}", 3.4, words, "result.vtu", job, "mount")


STEEL = (210000, 0.3)
BRACKET = calculix.Job({"steel": STEEL}, {"bolts": "1,3", "wall": "1,1"})
SHEET = calculix.Job({"sheet": (70000, 0.33)}, {"root": "1,3"})
# CalculiX's rule of four points softens the curved cells at the hole of a thin plate by 1.3%.
THIN_SHEET = replace(SHEET, pressure=1e-6, tolerance=0.02)

CASES = [
    Case("one-core-bracket", 4.6, ELASTICITY, "result.vtu", BRACKET),
    plate("plate", "elasticity --pressure top=1e-4", replace(SHEET, pressure=1e-4)),
    plate("modes", "modes --density 2.7e-9 --count 6", replace(SHEET, modes=6, density=2.7e-9)),
    plate("thin-plate", "elasticity --pressure top=1e-6", THIN_SHEET, 0.3),
    mount(0.499),
    mount(0.4999),
    Case("as-meshed", 1.31, ELASTICITY, "result.vtu"),
    Case("refined-once", 1.31, [*ELASTICITY, "--refine", "1"], "result.vtu"),
    Case("refined-twice", 1.31, [*ELASTICITY, "--refine", "2"], "none"),
    Case("transient-none", 1.31, HEAT, "none"),
    Case("transient-vtkhdf", 1.31, HEAT, "result.vtkhdf"),
    Case("transient-pvd", 1.31, HEAT, "result.pvd"),
]


@dataclass
class Result:
    case: str
    device: str
    dofs: int
    seconds: float  # the median over the runs
    all_seconds: list[float]
    phases: dict[str, float]  # of the median run
    host_peak_bytes: int
    written_bytes: int
    plain_write_seconds: float
    peers: dict[str, float]


def mesh_of(case: Case, suffix: str, folder: Path) -> Path:
    sizes = {"h": case.mesh_size} | ({"t": case.thickness} if case.thickness else {})
    mesh = folder / ("-".join([case.part, *map(str, sizes.values())]) + suffix)
    if not mesh.exists():
        if shutil.which("gmsh") is None:
            sys.exit(f"{mesh} is missing, and so is gmsh; install it, or copy the meshes there")
        folder.mkdir(parents=True, exist_ok=True)
        options = ["-setnumber", "Mesh.SaveGroupsOfNodes", "1"]
        for name, size in sizes.items():
            options += ["-setnumber", name, str(size)]
        geometry = str(HERE / f"{case.part}.geo")
        subprocess.run(["gmsh", "-3", "-v", "1", geometry, *options, "-o", mesh], check=True)
    return mesh


def timed(command: list[str], folder: Path, variables: dict[str, str]) -> tuple[float, int, str]:
    """The wall time of a process, its peak of host memory in bytes, and its standard output."""
    with tempfile.TemporaryFile("w+") as printed:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=printed)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"{' '.join(command)} ended with the status {process.returncode}")
        printed.seek(0)
        return seconds, usage.ru_maxrss * 1024, printed.read()


def plain_write(size: int, file: Path) -> float:
    block = memoryview(os.urandom(1 << 22))
    start = time.perf_counter()
    with file.open("wb", buffering=0) as out:
        while size > 0:
            size -= out.write(block[:size])
    return time.perf_counter() - start


def check_balance(report: dict[str, Any]) -> None:
    if (
        "bolts" in report.get("reactions", {})
        and abs(report["reactions"]["bolts"][2] / REACTION - 1) > 1e-6
    ):
        sys.exit(f"the bolts bear {report['reactions']['bolts'][2]}, and not {REACTION}")


def time_calculix(mesh: Path, job: calculix.Job, report: dict[str, Any], disk: Path) -> float:
    with tempfile.TemporaryDirectory(dir=disk) as folder:
        path = Path(folder) / "job.inp"
        calculix.write_job(mesh, job, path)
        seconds = timed(["ccx", "job"], path.parent, ONE_THREAD)[0]
        if job.modes:
            theirs, ours = calculix.highest_frequency(path), report["frequencies"][-1]
        else:
            theirs, ours = calculix.max_displacement(path), report["max_displacement"]
    if abs(ours / theirs - 1) > job.tolerance:
        sys.exit(f"the result on {mesh.name} is {ours}, but CalculiX finds {theirs}")
    return seconds


def measure(case: Case, options: argparse.Namespace) -> Result:
    mesh = mesh_of(case, ".msh", options.meshes)
    command = [str(options.programs / case.command[0]), *case.command[1:]]
    command += ["--mesh", str(mesh), "--output", case.output, "--json"]
    runs, peer_runs = [], []
    for _ in range(options.runs):
        with tempfile.TemporaryDirectory(dir=options.disk) as name:
            folder = Path(name)
            runs.append(timed(command, folder, ONE_THREAD if case.job else {}))
            written = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
        # The two programs take turns, so that a change in the machine's load affects both.
        if case.job and shutil.which("ccx"):
            deck = mesh_of(case, ".inp", options.meshes)
            peer_runs.append(time_calculix(deck, case.job, json.loads(runs[-1][2]), options.disk))
    with tempfile.TemporaryDirectory(dir=options.disk) as name:
        limit = plain_write(written, Path(name) / "plain")
    seconds, peak, printed = sorted(runs)[len(runs) // 2]
    report = json.loads(printed)
    check_balance(report)
    # Loading the program and ending it are outside the phases that it reports.
    phases = report["seconds"] | {"rest": seconds - sum(report["seconds"].values())}
    return Result(
        case.name,
        report["device"],
        report["ndofs"],
        seconds,
        [run[0] for run in runs],
        phases,
        peak,
        written,
        limit,
        {"CalculiX": statistics.median(peer_runs)} if peer_runs else {},
    )


def show(result: Result) -> None:
    least, most = min(result.all_seconds), max(result.all_seconds)
    print(f"{result.case}: {result.dofs} dofs on {result.device}")
    print(f"  whole process {result.seconds:.2f} s ({least:.2f} to {most:.2f})", end="")
    print(f", host memory {result.host_peak_bytes / 1e9:.2f} GB")
    print("  " + ", ".join(f"{phase} {seconds:.2f}" for phase, seconds in result.phases.items()))
    if result.written_bytes > 0:
        size = result.written_bytes / 1e9
        print(f"  wrote {size:.3f} GB, for which a plain write takes", end="")
        print(f" {result.plain_write_seconds:.2f} s")
    for peer, seconds in result.peers.items():
        print(f"  {peer} {seconds:.2f} s, which is {seconds / result.seconds:.1f} times as long")
    sys.stdout.flush()


def absolute(path: str) -> Path:
    return Path(path).resolve()


def make_parser(description: str) -> argparse.ArgumentParser:
    """A parser with the options that all benchmarks of commands have."""
    build = HERE.parent.parent / "build"
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--programs", type=absolute, default=build / "bin", help="where the commands are")
    add("--meshes", type=absolute, default=build / "meshes", help="where to keep the meshes")
    return parser


def main() -> None:
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("--disk", type=absolute, default=Path.cwd(), help="where to write, and then remove, output")
    add("--cases", default="", help="a regular expression for " + ", ".join(c.name for c in CASES))
    add("--runs", type=int, default=3, help="runs of each case, of which the median counts")
    add("--json", type=Path, help="also write the results to this file")
    options = parser.parse_args()
    cases = [case for case in CASES if re.search(options.cases, case.name)]
    if not cases or options.runs < 1:
        parser.error("nothing to run; check --cases and --runs")
    results = []
    for case in cases:
        results.append(measure(case, options))
        show(results[-1])
    if options.json:
        options.json.write_text(json.dumps([asdict(result) for result in results], indent=1))


if __name__ == "__main__":
    main()
