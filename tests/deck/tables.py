"""Reads the tables of CalculiX's .dat and .frd files, and compares them."""

import re
from pathlib import Path

Table = dict[tuple[str, ...], list[float]]

HEADING = re.compile(r"\s*([a-z][a-z ]+?)\s*(?:\(.*\))?\s*for set ?(\S+)")
NUMBER = re.compile(r"-?\d\.\d+E[-+]\d\d")
SPECTRA = {"E I G E N V A L U E   O": "eigenvalues", "B U C K L I N G": "buckling factors"}


def read_dat(path: Path) -> dict[str, Table]:
    """The last table of each kind and set, without those of mode shapes."""
    tables: dict[str, Table] = {}
    rows: Table = {}
    in_modes = False
    for line in path.read_text().splitlines():
        spectrum = [name for words, name in SPECTRA.items() if words in line]
        heading = HEADING.match(line)
        if spectrum or heading or re.search(r"[A-Z] [A-Z] [A-Z] ", line):
            rows = {}
            in_modes = bool(spectrum) or (in_modes and "S T E P" not in line)
            if spectrum:
                tables[spectrum[0]] = rows
            elif heading and not in_modes:
                tables[f"{heading[1]} of {heading[2]}"] = rows
        elif numbers := NUMBER.findall(line):
            rows[tuple(word for word in line.split() if word.isdigit())] = list(map(float, numbers))
    return tables


def read_frd(path: Path) -> dict[str, Table]:
    """The nodes, the elements, and the first block of each name."""
    tables: dict[str, Table] = {}
    rows: Table = {}
    for line in path.read_text().splitlines():
        if line.startswith(("    2C", "    3C", " -4")):
            rows = {}
            tables.setdefault(line[4:13].strip(), rows)
        elif line.startswith(" -1"):
            entries = rows[(line[3:13].strip(),)] = list(map(float, NUMBER.findall(line[13:])))
            entries += [] if entries else [float(line[13:18])]
        elif line.startswith(" -2"):
            entries += map(float, line[3:].split())
    return tables


def differences(ours: dict[str, Table], theirs: dict[str, Table], tolerance: float) -> list[str]:
    """The tables that differ by more than this share of their largest entry."""
    found = []
    for name, expected in theirs.items():
        if name.startswith("centrifugal"):
            continue
        table = ours.get(name, {})
        if table.keys() != expected.keys():
            found.append(f"{name} has other rows")
            continue
        pairs = [pair for row in expected for pair in zip(table[row], expected[row])]
        error = max((abs(a - b) for a, b in pairs), default=0)
        largest = max((abs(b) for _, b in pairs), default=0)
        if error > tolerance * largest:
            found.append(f"{name} is off by {error:.3g} of {largest:.3g}")
    return found
