"""Checks the rules of docs/architecture.md: layers depend one way, each third party stays behind
its seam, no internal folder is crowded, and programs use the public interface alone."""

import collections
import pathlib
import re
import sys

ROOT = pathlib.Path(__file__).parents[2]

LAYERS = [
    "core",
    "parallel",
    *(f"fem/{name}" for name in "elements grid readers linalg dofs assembly".split()),
    *(f"fem/{name}" for name in "solvers post io physics adjoint optimization".split()),
]
PUBLIC_FOLDERS = [*LAYERS, "parallel/dense", "parallel/fabric", "parallel/placement"]
MOST_HEADERS = 12

# The start of a header's name, and where it may be included.
SEAMS = {
    "Kokkos": ["core/kokkos.hpp"],
    "cub/": ["core/"],
    "mpi": ["parallel/"],
    "metis": ["parallel/partition/partitioners.cpp", "fem/solvers/direct/ordering.cpp"],
    "dmumps": ["fem/solvers/direct/mumps_factors.cpp"],
    "ida/": ["fem/solvers/sundials/ida.cpp"],
    "hwloc": ["parallel/binding/hwloc.cpp"],
    "cublas": ["parallel/dense/detail/cuda_engine.cpp"],
    "Eigen/": ["fem/solvers/"],
    "petsc": ["fem/solvers/petsc/"],
    "vtk": ["fem/readers/vtk/", "fem/io/"],
    "netcdf": ["fem/readers/exodus/"],
    "zlib": ["fem/io/"],
    "hdf5": ["fem/io/vtkhdf/hdf5_file.cpp"],
    "csv.h": ["parallel/fabric/detail/csv.cpp"],
    "iconv": ["core/files/"],
    "CLI/": [],
    "nlohmann/": [],
}


def sources(*folders):
    for folder in folders:
        for file in sorted((ROOT / folder).rglob("*.[ch]*")):
            yield str(file.relative_to(ROOT)), file.read_text()


def includes(text):
    return re.findall(r'^#include [<"](.*)[>"]', text, re.M)


def folder_of(path):
    return path.rpartition("/")[0]


def layer(path):
    return next(k for k, name in enumerate(LAYERS) if path.startswith(name + "/"))


def library_faults():
    headers = collections.Counter()
    for path, text in sources("core", "parallel", "fem"):
        headers[folder_of(path)] += path.endswith(".hpp")
        # nvcc calls a lambda through pointers of each source, but the linker merges its callers.
        if path.endswith(".hpp") and "KOKKOS_LAMBDA" in text:
            yield f"{path} is a header with a KOKKOS_LAMBDA, which can crash; use a function object"
        for header in includes(text):
            own = header.removeprefix("cementite/")
            if own != header and "/" in own and layer(own) > layer(path):
                yield f"{path} includes {own}, which lies in a later layer"
            for start, places in SEAMS.items():
                if header.startswith(start) and not path.startswith(tuple(places)):
                    yield f"{path} includes {header} outside its seam"
    for folder, count in headers.items():
        if count > MOST_HEADERS and folder not in PUBLIC_FOLDERS:
            yield f"{folder} has {count} headers; split it by topic"


def program_faults():
    for path, text in sources("examples", "tools"):
        if re.search(r"\bdetail::|namespace (cementite::)?detail", text):
            yield f"{path} uses a name of the namespace detail"
        for header in includes(text):
            own = header.removeprefix("cementite/")
            if own != header and "/" in own and folder_of(own) not in PUBLIC_FOLDERS:
                yield f"{path} includes the internal header {own}"


if __name__ == "__main__":
    sys.exit("\n".join([*library_faults(), *program_faults()]) or 0)
