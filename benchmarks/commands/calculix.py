"""Writes the parts' jobs for CalculiX from Gmsh's decks of the meshes, and reads its results."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

Rows = list[list[str]]

TRACTION = -2.0  # along z, on the bracket's set "tip"
TETRAHEDRON_FACES = [(0, 1, 2), (0, 3, 1), (1, 3, 2), (2, 3, 0)]  # the corners of P1 to P4


@dataclass(frozen=True)
class Job:
    materials: dict[str, tuple[float, float]]  # Young's modulus and Poisson's ratio, by cell set
    held: dict[str, str]  # the first and the last component, by node set
    pressure: float = 0  # on the set "top"; a static job without one has the bracket's traction
    modes: int = 0
    density: float = 0
    heat: tuple[str, str] | None = (
        None  # the set that is held at 100 °C, and the one that air cools
    )
    tolerance: float = 2e-3  # by which the two programs' results may differ


def read_blocks(deck: Path) -> dict[str, Rows]:
    """The data lines under each keyword. Elements are keyed by their type, and sets by name."""
    blocks: dict[str, Rows] = defaultdict(list)
    rows: Rows = []
    for line in deck.read_text().splitlines():
        fields = [field.strip() for field in line.split(",") if field.strip()]
        if line.startswith("*"):
            rows = blocks[",".join(fields[:2])]
        else:
            rows.append(fields)
    return blocks


def tip_loads(blocks: dict[str, Rows]) -> dict[str, float]:
    """On a flat 6-node triangle, each edge node bears a third of a uniform traction."""
    points = {row[0]: [float(x) for x in row[1:]] for row in blocks["*NODE"]}
    tip = {face for row in blocks["*ELSET,ELSET=tip"] for face in row}
    loads: dict[str, float] = defaultdict(float)
    for face, *nodes in blocks["*ELEMENT,type=CPS6"]:
        if face in tip:
            a, b, c = (points[node][1:] for node in nodes[:3])  # the tip lies in a plane x = const
            area = abs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2
            for node in nodes[3:]:
                loads[node] += TRACTION * area / 3
    return loads


def face_loads(blocks: dict[str, Rows], node_set: str, label: str, values: str) -> list[str]:
    members = {node for row in blocks[f"*NSET,NSET={node_set}"] for node in row}
    return [
        f"{cell},{label}{number},{values}"
        for cell, *nodes in blocks["*ELEMENT,type=C3D10"]
        for number, corners in enumerate(TETRAHEDRON_FACES, 1)
        if all(nodes[corner] in members for corner in corners)
    ]


def step_lines(blocks: dict[str, Rows], job: Job) -> list[str]:
    if job.heat:
        hot = ["*BOUNDARY", f"{job.heat[0]},11,11,100"]
        films = ["*FILM", *face_loads(blocks, job.heat[1], "F", "20,0.025")]
        return ["*HEAT TRANSFER,STEADY STATE", *hot, *films, "*NODE FILE", "NT", "*EL FILE", "HFL"]
    supports = ["*BOUNDARY", *(f"{name},{components}" for name, components in job.held.items())]
    if job.modes:
        return ["*FREQUENCY", str(job.modes), *supports, "*NODE FILE", "U"]
    if job.pressure:
        loads = ["*DLOAD", *face_loads(blocks, "top", "P", str(job.pressure))]
    else:
        loads = ["*CLOAD", *(f"{node},3,{load:.12g}" for node, load in tip_loads(blocks).items())]
    reactions = [f"*NODE PRINT,NSET={next(iter(job.held))},TOTALS=ONLY", "RF"]
    return ["*STATIC", *supports, *loads, "*NODE FILE", "U", "*EL FILE", "S", *reactions]


def write_job(mesh_deck: Path, job: Job, path: Path) -> None:
    blocks = read_blocks(mesh_deck)
    keys = ["*NODE", "*ELEMENT,type=C3D10"]
    keys += [f"*NSET,NSET={name}" for name in job.held]
    keys += [f"*ELSET,ELSET={name}" for name in job.materials]
    lines = []
    for key in keys:
        lines += [key, *(",".join(row) for row in blocks[key])]
    for name, (young, poisson) in job.materials.items():
        lines += [f"*MATERIAL,NAME={name}", "*ELASTIC", f"{young},{poisson}"]
        lines += ["*DENSITY", str(job.density)] if job.modes else []
        lines += ["*CONDUCTIVITY", "50"] if job.heat else []
        lines += [f"*SOLID SECTION,ELSET={name},MATERIAL={name}"]
    if job.heat:
        lines[0] += ",NSET=all"
        lines += ["*INITIAL CONDITIONS,TYPE=TEMPERATURE", "all,20"]
    path.write_text("\n".join([*lines, "*STEP", *step_lines(blocks, job), "*END STEP", ""]))


def highest_frequency(job: Path) -> float:
    """From the first table of the job's .dat file, whose fourth column is in Hz."""
    table = job.with_suffix(".dat").read_text().split("P A R T I C I P A T I O N")[0]
    rows = [line.split() for line in table.splitlines()]
    return max(float(row[3]) for row in rows if len(row) == 5 and row[0].isdigit())


def last_block(job: Path, name: str) -> list[list[float]]:
    """The rows of a block of the job's .frd file, whose numbers are 12 columns wide."""
    block = job.with_suffix(".frd").read_text().rsplit(f" -4  {name} ", 1)[1].split("\n -3")[0]
    return [
        [float(line[at : at + 12]) for at in range(13, len(line), 12)]
        for line in block.splitlines()
        if line.startswith(" -1")
    ]


def max_displacement(job: Path) -> float:
    return max(math.hypot(*row) for row in last_block(job, "DISP"))


def main_result(path: Path, job: Job) -> float:
    """The number by which two runs of a job are compared."""
    if job.heat:
        return min(row[0] for row in last_block(path, "NDTEMP"))
    return highest_frequency(path) if job.modes else max_displacement(path)
