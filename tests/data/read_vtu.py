"""Prints what the VTK library finds in a VTU file, as rows of a tab-separated name and numbers.

Exits with 77 where VTK is not installed.
"""

import sys
import xml.dom.minidom

try:
    from vtkmodules import vtkCommonDataModel as model
    from vtkmodules.vtkCommonCore import reference
    from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
    from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader
except ImportError:
    sys.exit(77)


def row(name, numbers):
    sys.stdout.buffer.write(f"{name}\t{' '.join(map(repr, numbers))}\n".encode())


def values(array):
    return [array.GetValue(k) for k in range(array.GetNumberOfValues())]


def expected_points(cell, corners):
    """Where VTK's parametric coordinates put each point of a cell, given its linear version."""
    parametric = cell.GetParametricCoords()
    for k in range(cell.GetNumberOfPoints()):
        x = [0.0] * 3
        weights = [0.0] * corners.GetNumberOfPoints()
        corners.EvaluateLocation(reference(0), parametric[3 * k : 3 * k + 3], x, weights)
        yield from x


def linear_cell(cell):
    kinds = {0: model.vtkLine, 3: model.vtkTriangle, 4: model.vtkQuad, 6: model.vtkTetra}
    corners = kinds.get(cell.GetNumberOfEdges(), model.vtkHexahedron)()
    for k in range(corners.GetNumberOfPoints()):
        corners.GetPoints().SetPoint(k, cell.GetPoints().GetPoint(k))
    return corners


def main(path):
    xml.dom.minidom.parse(path)
    reader = vtkXMLUnstructuredGridReader()
    for event in ("ErrorEvent", "WarningEvent"):
        reader.AddObserver(event, lambda *_: row("complaints", [1]))
    reader.SetFileName(path)
    reader.Update()
    grid = reader.GetOutput()

    row("points", values(grid.GetPoints().GetData()))
    connectivity, expected = [], []
    for c in range(grid.GetNumberOfCells()):
        cell = grid.GetCell(c)
        connectivity += [cell.GetPointId(k) for k in range(cell.GetNumberOfPoints())]
        expected += expected_points(cell, linear_cell(cell))
    row("connectivity", connectivity)
    row("expected points", expected)
    for kind, data in (("point", grid.GetPointData()), ("cell", grid.GetCellData())):
        for k in range(data.GetNumberOfArrays()):
            row(f"{kind} {data.GetArrayName(k)}", values(data.GetArray(k)))

    # VTK 9.1 gives every triquadratic hexahedron the volume 0, even its own reference cell.
    if grid.GetCellType(0) == model.VTK_TRIQUADRATIC_HEXAHEDRON:
        corners = model.vtkCellArray()
        for first in range(0, len(connectivity), 27):
            corners.InsertNextCell(8, connectivity[first : first + 8])
        grid.SetCells(model.VTK_HEXAHEDRON, corners)
    sizes = vtkCellSizeFilter()
    sizes.SetInputData(grid)
    sizes.Update()
    for name in ("Length", "Area", "Volume"):
        array = sizes.GetOutput().GetCellData().GetArray(name)
        row(name, values(array) if array else [])


if __name__ == "__main__":
    main(sys.argv[1])
