"""The commands' output as the current releases of meshio and VTK read and integrate it."""

import json
import pathlib
import subprocess
import sys
import tempfile
import unittest

try:
    import meshio
    import numpy as np
    from vtkmodules.vtkFiltersParallel import vtkIntegrateAttributes
    from vtkmodules.vtkIOXML import (
        vtkXMLPUnstructuredGridReader,
        vtkXMLUnstructuredGridReader,
    )
except ImportError:
    sys.exit(77)

PROGRAMS = pathlib.Path(sys.argv.pop()).resolve()
DATA = pathlib.Path(__file__).resolve().parents[1] / "data"


def read_with_vtk(path):
    in_parts = path.suffix == ".pvtu"
    reader = vtkXMLPUnstructuredGridReader() if in_parts else vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def integrals(path, measure="Volume"):
    total = vtkIntegrateAttributes()
    total.SetInputData(read_with_vtk(path))
    total.Update()
    result = total.GetOutput()
    return result.GetCellData().GetArray(measure).GetValue(0), result.GetPointData().GetArray(
        "temperature"
    ).GetValue(0)


def square_deck(n, rest):
    nodes = [f"{k + 1}, {k % (n + 1)}, {k // (n + 1)}" for k in range((n + 1) ** 2)]
    firsts = [k // n * (n + 1) + k % n + 1 for k in range(n * n)]
    cells = [f"{k + 1}, {a}, {a + 1}, {a + n + 2}, {a + n + 1}" for k, a in enumerate(firsts)]
    return "\n".join(["*Node", *nodes, "*Element, type=DC2D4, elset=all", *cells, *rest, ""])


class Readers(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def run_command(self, line, *more):
        name, *words = line.split()
        done = subprocess.run(
            [PROGRAMS / name, "--json", *words, *more],
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def test_every_shape_and_order(self):
        measures = {
            "line": ("Length", 2),
            "triangle": ("Area", 4),
            "quadrilateral": ("Area", 4),
        }
        for shape in [*measures, "tetrahedron", "hexahedron", "wedge", "pyramid"]:
            for order in (1, 2) if shape in ("wedge", "pyramid") else (1, 2, 3):
                with self.subTest(shape=shape, order=order):
                    self.run_command(
                        f"heat --shape {shape} --order {order} --cells 2 --dirichlet left=0 --dirichlet right=6"
                    )
                    name, size = measures.get(shape, ("Volume", 8))
                    if shape != "line" or order == 1:  # VTK 9.7 skips all curved lines
                        found = integrals(self.folder / "heat.vtu", name)
                        np.testing.assert_allclose(found, (size, 3 * size), 1e-8)
                    mesh = meshio.read(self.folder / "heat.vtu")
                    np.testing.assert_allclose(
                        mesh.point_data["temperature"],
                        3 * mesh.points[:, 0] + 3,
                        atol=1e-8,
                    )

    def test_mixed_meshes_whole_and_in_parts(self):
        for name in (
            "hybrid-o1-v41",
            "hybrid-o2-incomplete-v22",
            "hybrid-o2-complete-v41-bin",
        ):
            with self.subTest(name):
                mesh = ["--mesh", DATA / f"meshes/{name}.msh"]
                report = self.run_command("heat --dirichlet boundary=1", *mesh)
                self.run_command("heat --dirichlet boundary=1 --devices 0,0,0", *mesh)
                for output in ("heat.vtu", "heat.pvtu"):
                    np.testing.assert_allclose(
                        integrals(self.folder / output), report["u_integral"], 1e-8
                    )
                self.assertEqual(
                    sum(map(len, meshio.read(self.folder / "heat.vtu").cells)),
                    report["cells"],
                )

    def test_stresses_keep_their_jump_between_materials(self):
        soft = [
            "*Elset, elset=soft, generate",
            "1, 18",
            "*Nset, nset=root, generate",
            "1, 43, 7",
        ]
        ends = [
            "*Nset, nset=soft_end",
            "7, 14, 21, 28",
            "*Nset, nset=steel_end",
            "28, 35, 42, 49",
        ]
        (self.folder / "bar.inp").write_text(square_deck(6, soft + ends))
        line = (
            "elasticity --mesh bar.inp --poisson 0 --young 210000 --young soft=21 --clamp root "
            "--traction steel_end=210,0 --traction soft_end=0.021,0 --rtol 1e-12 --order "
        )
        for more, files in (
            ("1", ["elasticity.vtu"]),
            ("2 --devices 0,0,0", [f"elasticity_parts/{k}.vtu" for k in range(3)]),
        ):
            self.run_command(line + more)
            for mesh in (meshio.read(self.folder / file) for file in files):
                exact = np.where(mesh.cell_data["soft"][0] == 1, 0.021, 210)
                np.testing.assert_allclose(
                    mesh.point_data["von_mises"][mesh.cells[0].data].T / exact, 1, 1e-6
                )

    def test_many_sets_share_one_array(self):
        sets = [
            f"*Elset, elset=g{k}, generate\n{3 * k + 1}, {min(3 * k + 4, 900)}" for k in range(300)
        ]
        (self.folder / "grains.inp").write_text(square_deck(30, sets))
        self.run_command("heat --mesh grains.inp --dirichlet boundary=0")
        self.assertLess((self.folder / "heat.vtu").stat().st_size, 200_000)
        mesh = meshio.read(self.folder / "heat.vtu")
        inside = np.isin(mesh.cell_data["cell_sets"][0], mesh.field_data["g7"])
        self.assertEqual(list(np.flatnonzero(inside)), [21, 22, 23, 24])
        self.run_command("heat --mesh grains.inp --dirichlet boundary=0 --devices 0,0,0")
        grid = read_with_vtk(self.folder / "heat.pvtu")
        self.assertEqual(
            np.isin(
                grid.GetCellData().GetArray("cell_sets"),
                grid.GetFieldData().GetArray("g7"),
            ).sum(),
            4,
        )

    def test_compression_changes_no_value(self):
        line = "elasticity --cells 6 --order 2 --clamp left --body-force 0,0,1 --output "
        self.run_command(line + "plain")
        self.run_command(line + "small --compress")
        plain, small = (meshio.read(self.folder / f"{name}.vtu") for name in ("plain", "small"))
        by_vtk = read_with_vtk(self.folder / "small.vtu").GetPointData()
        np.testing.assert_array_equal(small.cells[0].data, plain.cells[0].data)
        self.assertIn("displacement", plain.point_data)
        for name, values in plain.point_data.items():
            np.testing.assert_allclose(
                small.point_data[name], values, atol=1e-6 * abs(values).max()
            )
            np.testing.assert_array_equal(by_vtk.GetArray(name), small.point_data[name])

    def test_names_that_xml_cannot_tell_apart(self):
        self.run_command("heat --dirichlet boundary=0 --mesh", DATA / "models/names.msh")
        self.assertLessEqual(
            {"a b", "a b_set"}, set(meshio.read(self.folder / "heat.vtu").cell_data)
        )

    def test_decks_by_meshio(self):
        expected = self.run_command("elasticity --cells 3 --clamp boundary --body-force 0,0,1")
        mesh = meshio.read(self.folder / "elasticity.vtu")
        meshio.write(self.folder / "a.inp", meshio.Mesh(mesh.points, mesh.cells))
        found = self.run_command("elasticity --mesh a.inp --clamp boundary --body-force 0,0,1")
        self.assertAlmostEqual(found["compliance"], expected["compliance"])


if __name__ == "__main__":
    unittest.main()
