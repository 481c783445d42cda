"""Writes the bracket's job for CalculiX from Gmsh's deck of the mesh, and reads its results."""

import math
from collections import defaultdict
from pathlib import Path

Rows = list[list[str]]

TRACTION = -2.0  # along z, on the set "tip"
STEP = """*MATERIAL,NAME=steel
*ELASTIC
210000,0.3
*SOLID SECTION,ELSET=solid,MATERIAL=steel
*STEP
*STATIC
*BOUNDARY
bolts,1,3
wall,1,1
*CLOAD
{loads}
*NODE FILE
U
*EL FILE
S
*NODE PRINT,NSET=bolts,TOTALS=ONLY
RF
*END STEP
"""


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


def write_job(mesh_deck: Path, job: Path) -> None:
    blocks = read_blocks(mesh_deck)
    lines = []
    for keyword, key in [
        ("*NODE", "*NODE"),
        ("*ELEMENT,TYPE=C3D10,ELSET=solid", "*ELEMENT,type=C3D10"),
        ("*NSET,NSET=bolts", "*NSET,NSET=bolts"),
        ("*NSET,NSET=wall", "*NSET,NSET=wall"),
    ]:
        lines += [keyword, *(",".join(row) for row in blocks[key])]
    loads = "\n".join(f"{node},3,{load:.12g}" for node, load in tip_loads(blocks).items())
    job.write_text("\n".join(lines) + "\n" + STEP.format(loads=loads))


def max_displacement(job: Path) -> float:
    """From the block DISP of the job's .frd file, whose numbers are 12 columns wide."""
    block = job.with_suffix(".frd").read_text().split(" -4  DISP")[1].split("\n -3")[0]
    return max(
        math.hypot(*(float(line[at : at + 12]) for at in (13, 25, 37)))
        for line in block.splitlines()
        if line.startswith(" -1")
    )
