"""Writes the job of an L bracket of quadratic tetrahedra, of any size and without a mesher."""

import itertools
from pathlib import Path

Point = tuple[int, int, int]

CORNERS = [(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0), (0, 0, 2), (2, 0, 2), (2, 2, 2), (0, 2, 2)]
TETRAHEDRA = ["0126", "0236", "0376", "0746", "0456", "0516"]  # of a cube, by its corners
EDGES = [(0, 1), (1, 2), (2, 0), (0, 3), (1, 3), (2, 3)]
WIDTH = 66  # in mm; the arm is 100 long, the wall 80 high, and both are 10 thick


def offsets(tetrahedron: str) -> list[Point]:
    ends = [CORNERS[int(digit)] for digit in tetrahedron]
    pairs = [(ends[a], ends[b]) for a, b in EDGES]
    return ends + [((a[0] + b[0]) // 2, (a[1] + b[1]) // 2, (a[2] + b[2]) // 2) for a, b in pairs]


def write_bracket(path: Path, layers: int, plastic: bool) -> tuple[int, float]:
    """`layers` cubes span the thickness. Returns the number of dofs, and the load along -z.

    The plastic job takes ten increments, and the arm yields in the last five.
    """
    across = round(WIDTH * layers / 10)
    numbers: dict[Point, int] = {}
    shapes = [offsets(tetrahedron) for tetrahedron in TETRAHEDRA]
    elements: list[str] = []
    for i, j, k in itertools.product(range(10 * layers), range(across), range(8 * layers)):
        for shape in shapes if min(i, k) < layers else []:
            places = [(2 * i + x, 2 * j + y, 2 * k + z) for x, y, z in shape]
            nodes = [numbers.setdefault(place, len(numbers) + 1) for place in places]
            elements.append(", ".join(map(str, [len(elements) + 1, *nodes])))
    h, w = 5 / layers, WIDTH / (2 * across)
    tip = [node for place, node in numbers.items() if place[0] == 20 * layers]
    load = 5500.0 if plastic else 1200.0
    lines = ["*NODE"]
    lines += [f"{n}, {i * h:.8E}, {j * w:.8E}, {k * h:.8E}" for (i, j, k), n in numbers.items()]
    lines += ["*ELEMENT, TYPE=C3D10, ELSET=ALL", *elements, "*NSET, NSET=TIP", *map(str, tip)]
    lines += ["*NSET, NSET=WALL", *(str(node) for place, node in numbers.items() if place[0] == 0)]
    lines += ["*MATERIAL, NAME=STEEL", "*ELASTIC", "210000, 0.3"]
    lines += ["*PLASTIC", "250, 0", "650, 0.2"] if plastic else []
    lines += ["*SOLID SECTION, ELSET=ALL, MATERIAL=STEEL", "*BOUNDARY", "WALL, 1, 3", "*STEP"]
    lines += ["*STATIC, DIRECT", "0.1, 1"] if plastic else ["*STATIC"]
    lines += ["*CLOAD", f"TIP, 3, {-load / len(tip):.12g}", "*NODE FILE", "U", "*EL FILE"]
    lines += ["S, PEEQ" if plastic else "S", "*NODE PRINT, NSET=WALL, TOTALS=ONLY", "RF"]
    path.write_text("\n".join([*lines, "*END STEP", ""]))
    return 3 * len(numbers), load
