"""Runs the command deck, whose path is in CEMENTITE_DECK.

Each deck in tests/data/decks has the last tables that CalculiX 2.20 prints for it, as
NAME.dat.ref. Those of C3D8R and CPE4R are from 2.23, which has mended their hourglass control.
"""

import os
import random
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from tables import differences, read_dat, read_frd

PROGRAM = os.environ["CEMENTITE_DECK"]
DECKS = Path(os.environ.get("CEMENTITE_TEST_DATA", Path(__file__).parents[1] / "data")) / "decks"
STEEL = "*MATERIAL,NAME=M\n*ELASTIC\n200000,0.25\n*SOLID SECTION,ELSET=EALL,MATERIAL=M\n"


def mesh(element):
    return (DECKS / "meshes" / f"{element}.inp").read_text()


def whole(name):
    """A deck with its mesh in place of its include."""
    text = (DECKS / f"{name}.inp").read_text()
    return re.sub(r"(?i)\*include.*/(\w+)\.inp\n", lambda found: mesh(found[1]), text)


def positions(text):
    lines = text.split("*ELEMENT")[0].splitlines()[1:]
    return {line.split(",")[0]: [float(x) for x in line.split(",")[1:]] for line in lines}


def static(supports="ROOT,1,3", loads="*CLOAD\nTIP,2,10", model=""):
    step = f"*STEP\n*STATIC\n{loads}\n*NODE PRINT,NSET=TIP\nU\n*END STEP\n"
    return mesh("c3d8") + STEEL + model + f"*BOUNDARY\n{supports}\n" + step


def with_lever(length, steps):
    """The bar with a rigid tip, whose reference node 998 lies this far beyond it."""
    nodes = f"*NODE,NSET=REF\n998,{30 + length},5,3\n*NODE,NSET=ROT\n999,0,0,0\n"
    body = "*RIGID BODY,NSET=TIP,REF NODE=998,ROT NODE=999\n*BOUNDARY\nROOT,1,3\n"
    return mesh("c3d20") + nodes + STEEL + body + steps


class DeckTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def start(self, *words):
        command = [PROGRAM, *map(str, words)]
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, errors="replace", timeout=60
        )

    def run_text(self, deck):
        (self.folder / "job.inp").write_bytes(deck.encode() if isinstance(deck, str) else deck)
        return self.start("-i", "job")

    def tables(self, deck):
        run = self.run_text(deck)
        self.assertEqual(run.returncode, 0, run.stderr)
        return read_dat(self.folder / "job.dat")

    def assert_matches(self, name, *options):
        run = self.start(DECKS / f"{name}.inp", *options)
        self.assertEqual(run.returncode, 0, run.stderr)
        expected = read_dat(DECKS / f"{name}.dat.ref")
        self.assertTrue(expected)
        self.assertEqual(differences(read_dat(self.folder / f"{name}.dat"), expected, 1e-3), [])
        if (blocks := DECKS / f"{name}.frd.ref").exists():
            ours = read_frd(self.folder / f"{name}.frd")
            self.assertEqual(differences(ours, read_frd(blocks), 1e-4), [])

    def assert_refused(self, deck, *phrases):
        run = self.run_text(deck)
        self.assertEqual(run.returncode, 1, run.stderr)
        for phrase in phrases:
            self.assertIn(phrase, run.stderr)

    def test_decks_match_calculix(self):
        decks = sorted(DECKS.glob("*.inp"))
        self.assertGreater(len(decks), 40)
        for deck in decks:
            with self.subTest(deck.stem):
                self.assert_matches(deck.stem)

    def test_three_parts_match_calculix(self):
        for name in "c3d20 cax8r plastic_kinematic prepomax transient_heat tied".split():
            with self.subTest(name):
                self.assert_matches(name, "--devices", "0,0,0")

    def test_corpus(self):
        if "CEMENTITE_DECK_CORPUS" not in os.environ:
            self.skipTest("needs CEMENTITE_DECK_CORPUS")
        manual = (Path(__file__).parents[2] / "docs" / "reference" / "deck.md").read_text()
        references = sorted(Path(os.environ["CEMENTITE_DECK_CORPUS"]).glob("*.dat.ref"))
        self.assertTrue(references)
        for reference in references:
            name = reference.name.removesuffix(".dat.ref")
            run = self.start(reference.with_name(f"{name}.inp"))
            faults = run.stderr if run.returncode else ""
            if not faults:
                faults = differences(
                    read_dat(self.folder / f"{name}.dat"), read_dat(reference), 1e-3
                )
            with self.subTest(name):  # the manual lists those that do not match
                self.assertEqual(bool(faults), f"`{name}`" in manual, faults)

    def test_distorted_bricks_pass_the_patch_test(self):
        text = mesh("c3d8r")
        strains = [1e-3, -2e-3, 4e-3, 1.5e-3, 0, 2.5e-3]
        # The two nodes in the middle of the bar are free. The field has a rotation too.
        elements = text.split("*ELEMENT")[1].split("*")[0].split()[1:]
        uses = [node for element in elements for node in element.split(",")[1:]]
        lines = ["*STEP", "*STATIC", "*BOUNDARY"]
        for node, (x, y, z) in positions(text).items():
            values = [1e-3 * x + 3e-3 * y, -2e-3 * y + 5e-3 * z, 4e-3 * z]
            if uses.count(node) < 8:
                lines += [f"{node},{d},{d},{value!r}" for d, value in enumerate(values, 1)]
        lines += ["*EL PRINT,ELSET=EALL", "E", "*END STEP"]
        for element in ["C3D8R", "C3D8I"]:
            table = self.tables(text.replace("C3D8R", element) + STEEL + "\n".join(lines))
            for row in table["strains of EALL"].values():
                for ours, exact in zip(row, strains):
                    self.assertAlmostEqual(ours, exact, delta=1e-9)

    def test_kinematic_hardening_lowers_the_yield_stress_in_reverse(self):
        corners = [(x, y, z) for z in (0, 1) for x, y in [(0, 0), (1, 0), (1, 1), (0, 1)]]
        deck = "*NODE\n" + "".join(f"{n},{x},{y},{z}\n" for n, (x, y, z) in enumerate(corners, 1))
        deck += "*ELEMENT,TYPE=C3D8,ELSET=EALL\n1,1,2,3,4,5,6,7,8\n*NSET,NSET=TOP\n5,6,7,8\n"
        deck += STEEL.replace("0.25\n", "0.25\n*PLASTIC,HARDENING=KINEMATIC\n200,0\n50200,1\n")
        deck += "*BOUNDARY\n1,1,3\n2,2,3\n3,3\n4,3\n"
        for strain in [0.006, 0]:
            deck += f"*STEP\n*STATIC\n0.25\n*BOUNDARY\nTOP,3,3,{strain}\n"
            deck += "*EL PRINT,ELSET=EALL\nS\n*END STEP\n"
        # The tangent modulus is 40000. The stress rises to 400, and yields again at 0.
        stress = self.tables(deck)["stresses of EALL"][("1", "1")]
        self.assertAlmostEqual(stress[2], -40000 * 0.004, delta=0.01)

    def test_a_prescribed_temperature_follows_its_amplitude(self):
        deck = (
            whole("transient_heat")
            .replace("*FILM,AMPLITUDE=UP", "*FILM")
            .replace("\n1,30\n", "\n1,15\n")
        )
        deck = deck.replace("*BOUNDARY\nROOT", "*BOUNDARY,AMPLITUDE=UP\nTIP")
        for (value,) in self.tables(deck)["temperatures of TIP"].values():
            self.assertAlmostEqual(value, 20 * 0.8, delta=1e-5)

    def test_a_tie_joins_bodies_that_start_at_different_temperatures(self):
        deck = (
            whole("tied").split("*BOUNDARY")[0].replace("*ELASTIC", "*CONDUCTIVITY\n50\n*ELASTIC")
        )
        deck += (
            "*NSET,NSET=COLD,ELSET=LEFT\n*INITIAL CONDITIONS,TYPE=TEMPERATURE\nNALL,500\nCOLD,20\n"
        )
        deck += "*STEP\n*HEAT TRANSFER,STEADY STATE\n*BOUNDARY\nROOT,11,11,0\nTIP,11,11,100\n"
        deck += "*EL PRINT,ELSET=EALL\nHFL\n*END STEP\n"
        for flux in self.tables(deck)["heat flux of EALL"].values():
            self.assertAlmostEqual(flux[0], -50 * 100 / 20, delta=1e-3)

    def test_tied_plane_elements_pass_the_patch_test(self):
        places = [(0, 0), (2, 0), (2, 2), (0, 2), (1, 0), (2, 1), (1, 2), (0, 1)]
        for element, size in [("CPS4", 4), ("CPE8", 8), ("CAX8", 8)]:
            nodes, lines = {}, [f"*ELEMENT,TYPE={element},ELSET=EALL"]
            for layer, count in enumerate([2, 3]):
                for k in range(count):
                    own = [
                        (layer, 3 * (2 * k + x) / count, 2 * layer + y) for x, y in places[:size]
                    ]
                    numbers = [nodes.setdefault(place, len(nodes) + 1) for place in own]
                    lines.append(",".join(map(str, [10 * layer + k + 1, *numbers])))
            lines += ["*NODE", *(f"{n},{x},{y}" for (_, x, y), n in nodes.items())]
            lines += ["*SURFACE,NAME=A\n1,S3\n2,S3\n*SURFACE,NAME=B\n11,S1\n12,S1\n13,S1"]
            lines += ["*TIE,NAME=T\nB,A", STEEL + "0.01\n*BOUNDARY\n1,1"]
            lines += [f"{n},2" for (_, _, y), n in nodes.items() if y == 0]
            lines += ["*STEP\n*STATIC\n*DLOAD", *(f"{k},P3,-100" for k in (11, 12, 13))]
            lines += ["*EL PRINT,ELSET=EALL\nS\n*END STEP"]
            for stress in self.tables("\n".join(lines))["stresses of EALL"].values():
                self.assertAlmostEqual(stress[1], 100, delta=1e-3, msg=element)

    def test_results_do_not_depend_on_the_units(self):
        deck = whole("plastic_isotropic")
        scaled = deck.replace("210000,", "210000e6,").replace("2,2,0.8", "2,2,0.8e-3")
        scaled = scaled.replace("2,2,-0.2", "2,2,-0.2e-3")
        scaled = re.sub(r"(?m)^(\d+)(,[\d.]+,(20|220))$", r"\1e6\2", scaled)
        nodes = [f"{n},{x}e-3,{y}e-3,{z}e-3" for n, (x, y, z) in positions(mesh("c3d10")).items()]
        scaled = "\n".join(["*NODE,NSET=NALL", *nodes, scaled[scaled.index("*ELEMENT") :]])
        name = "equivalent plastic strain of SOME"
        expected = {name: read_dat(DECKS / "plastic_isotropic.dat.ref")[name]}
        self.assertEqual(differences(self.tables(scaled), expected, 1e-3), [])

    def test_a_perturbation_leaves_the_state_alone(self):
        aside = "*STEP,PERTURBATION\n*STATIC\n*CLOAD\nTIP,2,10\n*END STEP\n"
        expected = self.tables(static())
        unloaded = static(loads="*CLOAD\nTIP,2,0")
        self.assertEqual(differences(self.tables(unloaded + aside), expected, 1e-6), [])
        again = "*STEP\n*STATIC\n*CLOAD\nTIP,2,10\n*END STEP\n"
        self.assertEqual(differences(self.tables(static() + aside + again), expected, 1e-6), [])

    def test_a_load_on_a_long_lever_buckles_like_a_pendulum(self):
        def factor(steps, *options):
            (self.folder / "job.inp").write_text(with_lever(3e4, "ROT,1,2\n" + steps))
            run = self.start("job.inp", *options)
            self.assertEqual(run.returncode, 0, run.stderr)
            return read_dat(self.folder / "job.dat")["buckling factors"][("1",)][0]

        twist = "ROT,1,2\n*STEP\n*STATIC\n*CLOAD\nROT,3,1\n*NODE PRINT,NSET=ROT\nU\n*END STEP\n"
        angle = self.tables(with_lever(3e4, twist))["displacements of ROT"][("999",)][2]
        exact = 1 / (3e4 * angle)  # the stiffness against rotation, over the lever
        buckle = "*BUCKLE\n1\n*CLOAD\nREF,1,-1\n*END STEP\n"
        self.assertAlmostEqual(factor("*STEP\n" + buckle) / exact, 1, delta=2e-3)
        preloaded = f"*STEP\n*STATIC\n*CLOAD\nREF,1,{-exact / 4:.6e}\n*END STEP\n"
        preloaded += "*STEP,PERTURBATION\n" + buckle
        for options in [[], ["--devices", "0,0,0"]]:
            self.assertAlmostEqual(factor(preloaded, *options) / exact, 0.75, delta=2e-3)

    def test_a_distributing_coupling_buckles_only_without_a_lever(self):
        def deck(length):
            rigid = "*RIGID BODY,NSET=TIP,REF NODE=998,ROT NODE=999\n"
            coupling = "*SURFACE,NAME=END,TYPE=NODE\nTIP\n*COUPLING,REF NODE=998,SURFACE=END\n"
            step = "*STEP\n*BUCKLE\n1\n*CLOAD\nREF,1,-1\n*END STEP\n"
            return with_lever(length, step).replace(rigid, coupling + "*DISTRIBUTING\n1,6\n")

        self.assertIn("buckling factors", self.tables(deck(0)))
        self.assert_refused(deck(20), "lever")

    def test_free_rotations_of_a_rigid_body_bear_nothing(self):
        step = "*STEP,NLGEOM=ON\n*STATIC\n*BOUNDARY\nREF,3,3,1\nROT,1,1,0.2\n"
        step += "*NODE PRINT,NSET=ROT\nRF\n*END STEP\n"
        held, *free = self.tables(with_lever(0, step))["forces of ROT"][("999",)]
        self.assertLess(max(map(abs, free)), 1e-4 * abs(held))

    def test_a_set_holds_a_member_once(self):
        twice = static(loads="*CLOAD\nBOTH,2,10", model="*NSET,NSET=BOTH\nTIP,TIP\n")
        self.assertEqual(differences(self.tables(twice), self.tables(static()), 1e-6), [])

    def test_a_temperature_keeps_its_last_value_after_its_amplitude(self):
        model = "*INITIAL CONDITIONS,TYPE=TEMPERATURE\nNALL,20\n"
        model += "*AMPLITUDE,NAME=A\n0,0,0.5,2,1,0.5\n"
        deck = static(loads="*TEMPERATURE,AMPLITUDE=A\nNALL,100", model=model)
        deck += "*STEP\n*STATIC\n0.5,0.5\n*NODE PRINT,NSET=TIP\nNT\n*END STEP\n"
        table = self.tables(deck)["temperatures of TIP"]
        self.assertEqual({row[0] for row in table.values()}, {50})

    def test_filed_forces_are_those_of_the_whole_circumference(self):
        step = "*STEP\n*STATIC\n*CLOAD\nCORNER,2,500\n*NODE FILE\nRF\n*END STEP\n"
        self.tables(mesh("cax6") + STEEL + "*BOUNDARY\nROOT,1,2\n" + step)
        forces = read_frd(self.folder / "job.frd")["FORC"]
        corner = re.search(r"NSET=CORNER\n(\d+)", mesh("cax6"))[1]
        self.assertAlmostEqual(forces[(corner,)][1], 500, delta=0.01)

    def test_files_have_the_layout_of_calculix(self):
        title = "Hash: x7, Unit system: MM_TON_S_C"
        deck = f"*HEADING\n{title}\n" + static(model="*NSET,NSET=Node set 1\nTIP\n")
        deck += "*STEP\n*BUCKLE\n1\n*CLOAD\nTIP,1,-1\n*NODE PRINT,NSET=Node set 1\nU\n"
        self.tables(deck + "*NODE FILE\nU\n*END STEP\n")
        self.assertIn("NODESET1 and time  0.1000000E+01", (self.folder / "job.dat").read_text())
        lines = (self.folder / "job.frd").read_text().splitlines()
        self.assertEqual(lines[1], f"    1U{title:66}")
        self.assertEqual({line.split()[3] for line in lines if "1PSTEP" in line}, {"1"})

    def test_bounds_on_the_frequency_leave_the_masses_whole(self):
        totals = []
        for bounds in ["", ",1,1e4"]:
            deck = static().replace("*STATIC", f"*FREQUENCY\n3{bounds}")
            modes = self.tables(deck.replace("*ELASTIC", "*DENSITY\n7.8e-9\n*ELASTIC"))
            self.assertEqual(len(modes["eigenvalues"]) == 3, not bounds)
            totals += re.findall("TOTAL .*", (self.folder / "job.dat").read_text())
        self.assertEqual(totals[0], totals[1])

    def test_no_analysis_only_checks_the_deck(self):
        deck = static().replace("*STATIC", "*NO ANALYSIS")
        self.assertEqual(self.tables(deck), {})
        self.assertEqual(list(read_frd(self.folder / "job.frd")), ["2C", "3C"])
        self.assert_refused(deck.replace("TIP,2", "END,2"), "there is no node set 'END'")

    def test_output_that_is_skipped_is_named(self):
        run = self.run_text(static(loads="*SECTION PRINT,SURFACE=TIPFACE,NAME=A\nSOF"))
        self.assertIn("*SECTION PRINT, so the results that it asks for are not written", run.stderr)

    def test_files_as_editors_save_them(self):
        deck = static()
        expected = self.tables(deck)
        in_part = deck.replace("*MATERIAL,NAME=M\n*ELASTIC\n200000,0.25\n", "").replace(
            "*BOUNDARY\nROOT,1,3",
            "*End Part\n*Assembly, name=A\n*Instance, name=Bar-1, part=Bar\n5., 0., 0.\n"
            "*End Instance\n*Nset, nset=TIP, instance=Bar-1\nTIP\n*End Assembly\n"
            "*Material, name=M\n*Elastic\n2.D5, .25\n*Boundary\nBar-1.ROOT, ENCASTRE",
        )
        for variant in [
            deck.lower().replace(",", " ,\t").replace("\n", "  \r\n"),
            deck.encode("utf-8-sig"),
            deck.replace("\n", "\r\n").encode("utf-16"),
            deck.replace("\n", "\r").rstrip(),
            "*Part, name=Bar\n" + in_part,
        ]:
            self.assertEqual(differences(self.tables(variant), expected, 1e-6), [])

    def test_all_that_is_unsupported_is_refused_at_once(self):
        deck = "*CONTACT PAIR\n*ELEMENT,TYPE=S4\n*NGEN\n*NODE,SYSTEM=C\n"
        deck += static(loads="*DLOAD\nEALL,P1NU,1\n*CLOAD,SUBMODEL")
        phrases = ["job.inp, line 1: *CONTACT PAIR", "line 2: elements of type 'S4'", "3: *NGEN"]
        self.assert_refused(deck, *phrases, "SYSTEM=C", "'P1NU'", "'SUBMODEL'")
        self.assertEqual([file.name for file in self.folder.iterdir()], ["job.inp"])

    def test_slips_are_refused(self):
        loose = "*NODE\n999,0,0,0\n"
        equation = "*EQUATION\n2\nROOT,1,1,CORNER,1,-1\n"
        for deck, phrase in [
            (static(supports="ROOT,1,2"), "step 1 has failed"),
            (static(supports="BASE,1,3"), "there is no node set 'BASE'"),
            (static(loads="*CLOAD\nTIP,5,1"), "cannot bear this load"),
            (static(loads="*CLOAD\n999,1,1", model=loose), "cannot bear this load"),
            (static(loads="*DLOAD\nEALL,GRAV,9810,0,0,-1"), "needs a *Density"),
            (static(loads="*CLOAD,AMPLITUDE=A\nTIP,1,1"), "there is no amplitude 'A'"),
            (static(loads="*BOUNDARY\nCORNER,1,1,0.1", model=equation), "contradicts"),
            (static().replace("0.25\n", "0.5\n"), "Poisson's ratio"),
            (static().replace("ELSET=EALL,MAT", "ELSET=SOME,MAT"), "has no *Solid Section"),
            (static().replace("*END STEP", ""), "truncated"),
        ]:
            with self.subTest(phrase):
                self.assert_refused(deck, phrase)

    def test_a_step_that_fails_leaves_its_converged_increments(self):
        deck = static(loads="0.1,1,0.01\n*CLOAD\nTIP,1,5000\n*NODE FILE\nU")
        self.assert_refused(deck.replace("0.25\n", "0.25\n*PLASTIC\n250,0\n"), "step 1 has failed")
        self.assertIn("displacements of TIP", read_dat(self.folder / "job.dat"))
        self.assertTrue((self.folder / "job.frd").read_text().endswith(" 9999\n"))
        self.assertIn("job_0000.vtu", (self.folder / "job.pvd").read_text())

    def test_output_never_replaces_an_included_file(self):
        (self.folder / "job.dat").write_text(static())
        self.assert_refused("*INCLUDE,INPUT=job.dat\n", "job.dat")
        self.assertEqual((self.folder / "job.dat").read_text(), static())

    def test_mutated_decks_end_cleanly(self):
        trials = int(os.environ.get("CEMENTITE_FUZZ_TRIALS", 600))
        chance = random.Random(trials)
        names = "carried_loads cps3 foam kinematic_coupling revolved_heat turned_axes tied".split()
        words = ["", "0", "-1", "1e308", "1e-308", "nan", "2147483648", "7", "11", "TIP", "*", "="]
        for trial in range(trials // 10):
            lines = whole(chance.choice(names)).splitlines()
            for _ in range(chance.randint(1, 2)):
                at = len(lines) - 1 - int(len(lines) * chance.random() ** 3)
                fields = lines[at].split(",")
                fields[chance.randrange(len(fields))] = chance.choice(words)
                lines[at] = chance.choice([",".join(fields)] * 3 + ["", chance.choice(lines)])
            run = self.run_text("\n".join(lines))
            self.assertIn(run.returncode, [0, 1], f"trial {trial}:\n" + "\n".join(lines))
            self.assertEqual("error: " in run.stderr, run.returncode == 1, run.stderr)
            if run.returncode == 0:
                self.assertNotRegex((self.folder / "job.dat").read_text(), r"\b(nan|inf)\b")


if __name__ == "__main__":
    unittest.main()
