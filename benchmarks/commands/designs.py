"""Times the design steps of the command topology, on cantilevers and on the bracket.

Each case is one whole run of a fixed number of steps. Among so many cells, a few go on changing
long after the compliance has stopped falling.
"""

import json
import re
import subprocess
from pathlib import Path

from whole_runs import Case, make_parser, mesh_of

BRACKET = Case("bracket", 3, [], "none")
BEAM = "--load cantilever --volume 0.2 --max-steps 100"
LOADS = "--young 210000 --clamp bolts --fix wall=x --traction tip=0,0,-2"
PART = f"{LOADS} --refine 2 --volume 0.3 --radius 1.5 --rtol 1e-5 --max-steps 30"

CASES = {
    "cantilever": f"{BEAM} --cells 120,60,60",
    "cantilever-assembled": f"{BEAM} --cells 120,60,60 --matrix assembled",
    "large-cantilever": f"{BEAM} --cells 640,320,320 --radius 2.5 --rtol 1e-5",
    "bracket-free": f"{PART} --matrix free",
    "bracket-assembled": f"{PART} --matrix assembled",
}


def measure(name: str, programs: Path, meshes: Path) -> None:
    command = [str(programs / "topology"), *CASES[name].split(), "--output", "none", "--json"]
    if name.startswith(BRACKET.name):
        command += ["--mesh", str(mesh_of(BRACKET, ".msh", meshes))]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    steps = report["steps"]
    print(f"{name}: {report['cells']} cells and {report['ndofs']} dofs on {report['device']}")
    print(f"  {steps} steps of {report['iterations'] / steps:.1f} iterations", end="")
    print(f", to the compliance {report['compliance']:.7g} and the change {report['change']:.3f}")
    stages = ", ".join(f"{stage} {s:.4f}" for stage, s in report["seconds_per_step"].items())
    print(f"  seconds for each step: {stages}", flush=True)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--cases", default="", help="a regular expression for " + ", ".join(CASES))
    options = parser.parse_args()
    names = [name for name in CASES if re.search(options.cases, name)]
    if not names:
        parser.error("nothing to run; check --cases")
    for name in names:
        measure(name, options.programs, options.meshes)


if __name__ == "__main__":
    main()
