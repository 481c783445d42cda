"""The benchmark's plot shows each library's best rate, with Debian's matplotlib."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

PYTHON = "/usr/bin/python3"
PLOT = Path(__file__).parents[2] / "benchmarks" / "plot.py"

if not Path(PYTHON).exists() or subprocess.run([PYTHON, "-c", "import matplotlib"]).returncode:
    print("this test needs python3-matplotlib")
    sys.exit()

rates = {"general": 2345e6, "symmetric": 4321e6, "MFEM": 76.5e6}
rows = [{"case": "hex1", "variant": v, "unit": "cells", "rate": r} for v, r in rates.items()]
with tempfile.TemporaryDirectory() as folder:
    results, picture = Path(folder, "results.json"), Path(folder, "results.svg")
    results.write_text(json.dumps({"device": "a GPU", "results": rows}))
    subprocess.run([PYTHON, PLOT, results, picture], check=True)
    drawn = picture.read_text()
for label in ["4,321", "76.5", "MFEM on the GPU"]:
    assert f"<!-- {label} -->" in drawn, label
assert "2,345" not in drawn
