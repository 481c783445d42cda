"""Puts clang's form of each precompiled header beside g++'s, where clang-tidy then finds it."""

import json
import pathlib
import shlex
import subprocess
import sys


def main(compiler: str, build: pathlib.Path) -> None:
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if not entry["file"].endswith("cmake_pch.hxx.cxx"):
            continue
        words = shlex.split(entry["command"])
        header = words[words.index("-include") + 1]
        flags = [*words[1 : words.index("-include")], "-O1", "-w", "-fpch-instantiate-templates"]
        command = [compiler, *flags, header, "-o", header + ".pch"]
        subprocess.run(command, cwd=entry["directory"], check=True)


if __name__ == "__main__":
    main(sys.argv[1], pathlib.Path(sys.argv[2]))
