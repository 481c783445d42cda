# Set-up shared by scripts/run, scripts/test and .ci/run. Source it; nothing here writes to stdout.
# shellcheck shell=bash

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

say() { printf 'cementite: %s\n' "$*" >&2; }

fail() {
  say "error: $*"
  exit 1
}

# Whether a file, which may be a pattern, lies under one of the prefixes that CMake searches.
in_prefix() {
  local prefix prefixes
  IFS=: read -r -a prefixes <<<"${CMAKE_PREFIX_PATH:-}:/usr/local:/usr"
  for prefix in "${prefixes[@]}"; do
    [[ -n $prefix ]] && compgen -G "$prefix/$1" >/dev/null && return 0
  done
  return 1
}

# Whether what a Debian package provides is there, from that package or from elsewhere.
have() {
  case $1 in
    g++) command -v "${CXX:-g++}" ;;
    ninja-build) command -v ninja ;;
    libtrilinos-kokkos-dev) in_prefix include/trilinos/Kokkos_Core.hpp ;;
    libeigen3-dev) in_prefix include/eigen3/Eigen/Core ;;
    zlib1g-dev) in_prefix include/zlib.h ;;
    libcsv-dev) in_prefix include/csv.h ;;
    libcli11-dev) in_prefix include/CLI/CLI.hpp ;;
    nlohmann-json3-dev) in_prefix include/nlohmann/json.hpp ;;
    libgtest-dev) in_prefix include/gtest/gtest.h ;;
    libvtk9-dev) [[ -n ${VTK_ROOT:-} ]] || in_prefix 'include/vtk-9*/vtkXMLReader.h' ;;
    libopenblas-dev) in_prefix 'lib*/libopenblas.so' || in_prefix 'lib/*/libopenblas.so' ;;
    libnlopt-cxx-dev) in_prefix include/nlopt.hpp ;;
    libmetis-dev) in_prefix include/metis.h ;;
    libsundials-dev) [[ -n ${SUNDIALS_ROOT:-} ]] || in_prefix include/ida/ida.h ;;
    libmumps-dev)
      [[ -n ${MUMPS_ROOT:-} ]] || in_prefix 'lib*/libdmumps.so' || in_prefix 'lib/*/libdmumps.so'
      ;;
    libomp-22-dev) in_prefix lib/llvm-22/lib/clang/22/include/omp.h ;;
    libnetcdf-dev) in_prefix include/netcdf.h ;;
    libhdf5-dev)
      [[ -n ${HDF5_ROOT:-} ]] || in_prefix include/hdf5.h || in_prefix include/hdf5/serial/hdf5.h
      ;;
    libhwloc-dev) in_prefix include/hwloc.h ;;
    python3-matplotlib) /usr/bin/python3 -c 'import matplotlib' ;;
    libopenmpi-dev) command -v mpicxx ;;
    petsc-dev)
      [[ -n ${PETSC_DIR:-} ]] || in_prefix include/petscksp.h ||
        in_prefix lib/petsc/include/petscksp.h
      ;;
    python3-vtk9) /usr/bin/python3 -c 'import vtkmodules' ;;
    python3-venv) /usr/bin/python3 -c 'import ensurepip' ;;
    *) command -v "$1" ;;
  esac >/dev/null 2>&1
}

# Installs those of the packages that are missing. Where it cannot, it lists them and returns 1.
install_missing() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  for package in "$@"; do
    have "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  [[ $(id -u) == 0 ]] || apt=(sudo -n "${apt[@]}")
  if "${apt[@]}" --version >/dev/null 2>&1; then
    say "installing ${missing[*]}"
    # One broken source fails the update, though the others may have all we need.
    "${apt[@]}" update >&2 </dev/null || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 </dev/null && return 0
  fi
  say "cannot install these missing packages: ${missing[*]}"
  say "on Debian 12: sudo apt-get install --no-install-recommends ${missing[*]}"
  return 1
}

# shellcheck disable=SC2034
build_packages=(g++ cmake ninja-build libeigen3-dev libcli11-dev nlohmann-json3-dev zlib1g-dev)

# Sets `build`, and `kokkos_dir` if Kokkos_ROOT is set. Each Kokkos has its own build folder.
choose_build() {
  build=$root/build
  kokkos_dir=
  [[ -n ${Kokkos_ROOT:-} ]] || return 0
  local config
  for config in "$Kokkos_ROOT"/{.,lib*/cmake/Kokkos,lib/*/cmake/Kokkos}/KokkosConfig.cmake; do
    [[ -f $config ]] || continue
    kokkos_dir=$(dirname "$(readlink -f "$config")")
    build=$root/build/kokkos-$(cksum <<<"$kokkos_dir" | cut -d ' ' -f 1)
    return 0
  done
  fail "Kokkos_ROOT is '$Kokkos_ROOT', which has no lib/cmake/Kokkos/KokkosConfig.cmake;" \
    "set it to the prefix of an installed Kokkos, or unset it"
}

# Locks `build` until `unlock` or the exit, so that ranks that mpirun starts together take turns.
lock() {
  mkdir -p "$build"
  exec 9>"$build/.lock"
  flock 9
}

unlock() { exec 9>&-; }

# Builds Kokkos 3.4 with OpenMP into the prefix $1. Its makers publish it within this package.
# It forgets to include <cstdint>, which g++ 13 needs.
build_threaded_kokkos() {
  local work=$1-work package=pykokkos-base version=0.0.7
  local sha256=6339daced1e81a2748f381847d8717cd77d824407da3c263b9491b5630c642b0
  rm -rf "$work" && mkdir -p "$work/source" &&
    echo "$package==$version --hash=sha256:$sha256" >"$work/requirements.txt" &&
    /usr/bin/python3 -m venv "$work/venv" &&
    "$work/venv/bin/pip" download --retries 1 --no-deps --no-binary "$package" --dest "$work" \
      --requirement "$work/requirements.txt" &&
    tar -xf "$work/$package-$version.tar.gz" -C "$work/source" --strip-components=3 \
      "$package-$version/external/kokkos" &&
    cmake -S "$work/source" -B "$work/build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_CXX_FLAGS="-include cstdint" -DCMAKE_CXX_STANDARD=17 \
      -DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_SERIAL=ON \
      -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_INSTALL_PREFIX="$1" &&
    cmake --build "$work/build" --parallel "$jobs" &&
    cmake --install "$work/build" --prefix "$work/installed" &&
    mv "$work/installed" "$1" && rm -rf "$work"
}

# Unless the user has a Kokkos, provides one that uses all cores, and sets `kokkos_dir`.
provide_kokkos() {
  if [[ -n $kokkos_dir ]] || in_prefix include/Kokkos_Core.hpp; then return 0; fi
  local prefix=$build/kokkos-openmp
  if [[ ! -d $prefix && ! -f $prefix.log ]]; then
    say "building Kokkos with OpenMP, which takes half a minute"
    if install_missing python3-venv; then
      build_threaded_kokkos "$prefix" >"$prefix.partial" 2>&1 </dev/null ||
        mv "$prefix.partial" "$prefix.log"
      rm -f "$prefix.partial"
    else
      echo "python3-venv is missing" >"$prefix.log"
    fi
  fi
  if [[ -d $prefix ]]; then
    kokkos_dir=$prefix/lib/cmake/Kokkos
  else
    say "warning: Debian's Kokkos will use one core, since the one from PyPI could not be built;" \
      "$prefix.log gives the cause, and removing that file makes the next run try again"
    install_missing libtrilinos-kokkos-dev
  fi
}

# Configures `build` with the given CMake options.
configure() {
  local options=("$@") cache=$build/CMakeCache.txt log=$build/configure.log
  # CMake refuses a cache that was moved or copied here.
  if [[ -f $cache ]] && ! [[ $(sed -n 's/^CMAKE_CACHEFILE_DIR:INTERNAL=//p' "$cache") -ef $build ]]; then
    rm -rf "$cache" "$build/CMakeFiles" "$build/programs.txt"
  fi
  [[ -f $cache ]] || options=(-G Ninja -DCEMENTITE_BUILD_TESTS=OFF "${options[@]}")
  [[ -z $kokkos_dir ]] || options+=("-DKokkos_DIR=$kokkos_dir")
  [[ -z ${CEMENTITE_WERROR:-} ]] || options+=("-DCEMENTITE_WERROR=$CEMENTITE_WERROR")
  local first=true
  [[ -f $build/programs.txt ]] && first=false
  if ! cmake -S "$root" -B "$build" "${options[@]}" >"$log" 2>&1 </dev/null; then
    cat "$log" >&2
    fail "CMake could not configure $build; see above"
  fi
  if $first; then cat "$log" >&2; fi
}

report_back_end() {
  local back_end
  back_end=$(<"$build/back-end.txt")
  say "using the $back_end back end, in $build"
  if [[ $back_end != Cuda ]] && timeout 10 nvidia-smi -L 2>/dev/null | grep '^GPU' >/dev/null; then
    say "warning: this machine has a GPU, but this Kokkos has no CUDA, so the CPU does the work;" \
      "set Kokkos_ROOT to a Kokkos with CUDA (see docs/how-to/building.md)"
  fi
}

build_targets() {
  cmake --build "$build" --parallel "$jobs" --target "$@" >&2 </dev/null ||
    fail "the build failed; see above"
}
