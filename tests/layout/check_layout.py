"""Checks that the library's folders depend one way, and each third party stays behind its seam."""

import pathlib
import re
import sys

LIBRARY = pathlib.Path(__file__).parents[2] / "src/cementite"

LAYERS = (
    "core parallel fem/elements fem/grid fem/linalg fem/dofs fem/assembly fem/solvers fem/post fem/io"
).split()

# The start of a header's name, and where it may be included.
SEAMS = {
    "Kokkos": ["core/kokkos.hpp"],
    "cub/": ["core/"],
    "mpi": ["parallel/", "gemm.h"],
    "metis": ["parallel/detail/partitioners.cpp"],
    "hwloc": ["parallel/placement/detail/hwloc.cpp"],
    "cublas": ["parallel/dense/detail/cuda_engine.cpp"],
    "cusparse": ["fem/linalg/detail/"],
    "Eigen/": ["fem/solvers/"],
    "petsc": ["fem/solvers/detail/petsc/"],
    "vtk": ["fem/io/"],
    "netcdf": ["fem/io/detail/exodus.cpp"],
    "zlib": ["fem/io/detail/"],
    "CLI/": [],
    "nlohmann/": [],
}


def layer(path):
    return next((k for k, name in enumerate(LAYERS) if path.startswith(name + "/")), len(LAYERS))


def faults():
    for file in sorted(LIBRARY.rglob("*.[ch]*")):
        path = str(file.relative_to(LIBRARY))
        for header in re.findall(r'^#include [<"](.*)[>"]', file.read_text(), re.M):
            own = header.removeprefix("cementite/")
            if own != header and "/" in own and layer(own) > layer(path):
                yield f"{path} includes {own}, which lies in a later layer"
            for start, places in SEAMS.items():
                if header.startswith(start) and not path.startswith(tuple(places)):
                    yield f"{path} includes {header} outside its seam"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
