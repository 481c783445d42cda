"""Prints what the VTK library finds in output files, as rows of a tab-separated name and numbers.

A row named "file" starts each file, and each step of a .pvd or .vtkhdf series. Exits with 77 where
VTK is not installed.
"""

import itertools
import math
import pathlib
import sys
import xml.dom.minidom

try:
    from vtkmodules import vtkCommonDataModel as model
    from vtkmodules.vtkCommonCore import reference
    from vtkmodules.vtkIOXML import (
        vtkXMLPUnstructuredGridReader,
        vtkXMLUnstructuredGridReader,
    )
except ImportError:
    sys.exit(77)

GAUSS = [
    (0.5 - math.sqrt(0.15), 5 / 18),
    (0.5, 8 / 18),
    (0.5 + math.sqrt(0.15), 5 / 18),
]

# By the number of edges: the linear cell, and how many of its directions form a simplex.
SHAPES = {
    0: (model.vtkLine, 1),
    3: (model.vtkTriangle, 2),
    4: (model.vtkQuad, 1),
    6: (model.vtkTetra, 3),
    8: (model.vtkPyramid, 1),
    9: (model.vtkWedge, 2),
    12: (model.vtkHexahedron, 1),
}


def row(name, numbers):
    sys.stdout.buffer.write(f"{name}\t{' '.join(map(repr, numbers))}\n".encode())


def values(array):
    return [array.GetValue(k) for k in range(array.GetNumberOfValues())]


def arrays(data):
    return [data.GetArray(k) for k in range(data.GetNumberOfArrays())]


def point_ids(cell):
    return [cell.GetPointId(k) for k in range(cell.GetNumberOfPoints())]


def locate(cell, parametric):
    """The position, and VTK's shape functions."""
    x, weights = [0.0] * 3, [0.0] * cell.GetNumberOfPoints()
    cell.EvaluateLocation(reference(0), parametric, x, weights)
    return x, weights


def expected_points(cell):
    """Where VTK's parametric coordinates put each point of a cell, given its corners."""
    corners = SHAPES[cell.GetNumberOfEdges()][0]()
    for k in range(corners.GetNumberOfPoints()):
        corners.GetPoints().SetPoint(k, cell.GetPoints().GetPoint(k))
    parametric = cell.GetParametricCoords()
    for k in range(cell.GetNumberOfPoints()):
        yield from locate(corners, parametric[3 * k : 3 * k + 3])[0]


def edge_bends(cell):
    """How far the middle point of each quadratic edge is from halfway, in lengths of the edge."""
    for e in range(cell.GetNumberOfEdges()):
        points = cell.GetEdge(e).GetPoints()
        if points.GetNumberOfPoints() == 3 and points.GetPoint(0) != points.GetPoint(1):
            a, b, middle = (points.GetPoint(k) for k in range(3))
            yield math.dist(middle, [(p + q) / 2 for p, q in zip(a, b)]) / math.dist(a, b)


def quadrature(cell):
    dim, collapsed = cell.GetCellDimension(), SHAPES[cell.GetNumberOfEdges()][1]
    if cell.GetNumberOfPoints() == dim + 1:
        yield [0.25] * 3, 1 / math.factorial(dim)
        return
    for rule in itertools.product(GAUSS, repeat=dim):
        point, weight = [0.0] * 3, 1.0
        for d, (x, w) in enumerate(rule):
            room = 1 - sum(point[:d]) if d < collapsed else 1
            point[d], weight = x * room, weight * w * room
        yield point, weight


def tangent(cell, point, d):
    """Central differences are exact here, as the geometry is at most quadratic."""
    step = 0.01
    ends = [[x + s * (k == d) for k, x in enumerate(point)] for s in (step, -step)]
    a, b = (locate(cell, end)[0] for end in ends)
    return [(p - q) / (2 * step) for p, q in zip(a, b)]


def measure(cell):
    """By VTK's shape functions, so curved cells count in full. Volumes keep their sign."""
    total = 0.0
    for point, weight in quadrature(cell):
        t = [tangent(cell, point, d) for d in range(cell.GetCellDimension())]
        v = t[0]
        if len(t) > 1:
            v = [v[k - 2] * t[1][k - 1] - v[k - 1] * t[1][k - 2] for k in range(3)]
        total += weight * (sum(p * q for p, q in zip(v, t[2])) if len(t) == 3 else math.hypot(*v))
    return total


def print_samples(grid):
    """A point inside each cell, and what VTK interpolates there."""
    positions, samples = [], [(array, []) for array in arrays(grid.GetPointData())]
    for c in range(grid.GetNumberOfCells()):
        cell = grid.GetCell(c)
        x, weights = locate(cell, [0.17, 0.29, 0.38])
        positions += x
        for array, found in samples:
            for component in zip(*map(array.GetTuple, point_ids(cell))):
                found.append(sum(w * v for w, v in zip(weights, component)))
    row("samples", positions)
    for array, found in samples:
        row(f"sampled {array.GetName()}", found)


def open_with(reader, path):
    for event in ("ErrorEvent", "WarningEvent"):
        reader.AddObserver(event, lambda *_: row("complaints", [1]))
    reader.SetFileName(str(path))


def print_file(path, time):
    row("file", time)
    markup, appended, _ = path.read_bytes().partition(b"<AppendedData")  # raw data are not XML
    xml.dom.minidom.parseString(markup + (b"</VTKFile>" if appended else b""))
    in_parts = path.suffix == ".pvtu"
    reader = vtkXMLPUnstructuredGridReader() if in_parts else vtkXMLUnstructuredGridReader()
    open_with(reader, path)
    reader.Update()
    print_grid(reader.GetOutput())


def print_vtkhdf(path):
    from vtkmodules.vtkIOHDF import vtkHDFReader

    reader = vtkHDFReader()
    open_with(reader, path)
    reader.UpdateInformation()
    for step in range(reader.GetNumberOfSteps()):
        reader.SetStep(step)
        reader.Update()
        grid = reader.GetOutputDataObject(0)
        time = grid.GetFieldData().GetArray("Time")
        row("file", values(time) if time else [])
        print_grid(grid)


def print_grid(grid):
    row("points", values(grid.GetPoints().GetData()))
    for name, of_cell in {
        "types": lambda cell: [cell.GetCellType()],
        "connectivity": point_ids,
        "expected points": expected_points,
        "edge bends": edge_bends,
        "measures": lambda cell: [measure(cell)],
    }.items():
        row(
            name,
            [x for c in range(grid.GetNumberOfCells()) for x in of_cell(grid.GetCell(c))],
        )
    for kind, data in (("point", grid.GetPointData()), ("cell", grid.GetCellData())):
        for array in arrays(data):
            row(f"{kind} {array.GetName()}", values(array))
        if data.GetTensors():
            row(f"{kind} tensors", values(data.GetTensors()))
    for array in arrays(grid.GetFieldData()):
        row(f"field {array.GetName()}", values(array))
    print_samples(grid)


def main(paths):
    for path in map(pathlib.Path, paths):
        if path.suffix == ".vtkhdf":
            print_vtkhdf(path)
        elif path.suffix != ".pvd":
            print_file(path, [])
        else:
            for step in xml.dom.minidom.parse(str(path)).getElementsByTagName("DataSet"):
                time = float(step.getAttribute("timestep"))
                print_file(path.parent / step.getAttribute("file"), [time])


if __name__ == "__main__":
    main(sys.argv[1:])
