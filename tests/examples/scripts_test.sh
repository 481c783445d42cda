#!/usr/bin/env bash
# Runs scripts/run and scripts/test in a copy, with stand-ins for all that they would call.
set -euo pipefail

work=$(mktemp -d -t 'cementite scripts XXXXXX')
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/a clone" "$work/a caller" "$work/bin" "$work/kokkos/lib/cmake/Kokkos"
cp -r "$(dirname "$0")/../../scripts" "$work/a clone"
touch "$work/kokkos/lib/cmake/Kokkos/KokkosConfig.cmake"
for header in Kokkos_Core.hpp eigen3/Eigen/Core CLI/CLI.hpp nlohmann/json.hpp gtest/gtest.h zlib.h; do
  install -D /dev/null "$work/include/$header"
done
for tool in bash env dirname readlink nproc mkdir flock sed cat rm cksum cut timeout grep chmod mv; do
  ln -s "$(command -v $tool)" "$work/bin"
done

# A stand-in logs its call, and then runs the given code or makes noise on stdout.
mock() {
  printf '#!/usr/bin/env bash\necho "%s $*" >>"%s"\n%s\n' "$1" "$work/calls" "${2:-echo noise}" \
    >"$work/bin/$1"
  chmod +x "$work/bin/$1"
}
mock g++
mock ctest
mock apt-get
mock id 'echo 0'
# shellcheck disable=SC2016
mock cmake 'echo noise
if [[ $1 == --build ]]; then
  mkdir -p "$2/bin"
  echo "#!/bin/sh
echo \"\$PWD|\$1|\$2\"; exit 3" >"$2/bin/heat"
  chmod +x "$2/bin/heat"
else
  echo "CMAKE_CACHEFILE_DIR:INTERNAL=$4" >"$4/CMakeCache.txt"
  echo "heat tutorial" >"$4/programs.txt"
  if [[ $* == *Kokkos_DIR* ]]; then echo Cuda; else echo Serial; fi >"$4/back-end.txt"
fi'

call() {
  local expected=$1 status=0
  shift
  : >"$work/calls"
  (cd "$work/a caller" && env -i PATH="$work/bin" CMAKE_PREFIX_PATH="$work" "$@") \
    >"$work/out" 2>"$work/err" || status=$?
  [[ $status == "$expected" ]] || wrong "status $status from $*"
}
wrong() {
  echo "FAILED: $*"
  tail -n +1 "$work/out" "$work/err" "$work/calls"
  exit 1
}
has() { grep -qE -- "$2" "$work/$1" || wrong "no '$2' in $1"; }
lacks() { ! grep -qE -- "$2" "$work/$1" || wrong "'$2' in $1"; }

run="../a clone/scripts/run"

call 3 "$run" heat 'a b' --json
[[ $(<"$work/out") == "$work/a caller|a b|--json" ]] || wrong "stdout is not the program's alone"
has calls '^apt-get .*install -y --no-install-recommends ninja-build$'
has calls '^apt-get .*install .*libopenmpi-dev$'
has calls 'CEMENTITE_BUILD_TESTS=OFF'
has calls 'a clone/build .*--target heat$'
has err 'Serial back end'
lacks err warning

# A Kokkos that the script has built is used. Where it cannot be built, Debian's serves.
rm "$work/include/Kokkos_Core.hpp"
mkdir "$work/a clone/build/kokkos-openmp"
call 3 "$run" heat
has calls 'Kokkos_DIR=.*/build/kokkos-openmp/lib/cmake/Kokkos$'
rmdir "$work/a clone/build/kokkos-openmp"
touch "$work/a clone/build/kokkos-openmp.log"
call 3 "$run" heat
has err 'warning: .*one core.*kokkos-openmp.log'
lacks calls Kokkos_DIR
touch "$work/include/Kokkos_Core.hpp"

touch "$work/a caller/a.VTU"
call 3 "$run" heat --output a.VTU --mesh absent.vtu
lacks calls libvtk9-dev
if ! compgen -G '/usr/include/vtk-9*' >/dev/null; then
  call 3 "$run" heat --mesh=a.VTU
  has calls '^apt-get .*install .*libvtk9-dev$'
fi

call 3 "$run" heat --output petsc --solver cg
lacks calls petsc-dev
call 3 "$run" heat --solver petsc -- -pc_type hypre
has calls '^apt-get .*install .*libopenmpi-dev'
call 3 "$run" heat --solver=petsc
has calls '^apt-get .*install .*libopenmpi-dev'
[[ -e /usr/lib/petsc/include/petscksp.h ]] || has calls '^apt-get .*install .*petsc-dev$'
call 3 PETSC_DIR="$work" "$run" heat --solver petsc
lacks calls petsc-dev

mock id 'echo 1000'
mock sudo 'exit 1'
call 1 "$run" heat
has calls '^sudo -n'
has err 'missing packages: ninja-build$'
lacks calls '^cmake'

mock ninja
mock mpicxx
call 2 "$run" heet
has err "'heet'.*heat tutorial"
lacks calls 'sudo|--build'

rm "$work/bin/mpicxx"
call 1 "$run" heat --solver petsc
has err 'missing packages: libopenmpi-dev'
lacks calls '^cmake'

mock nvidia-smi 'echo "GPU 0: a GPU"'
call 3 "$run" heat
has err 'warning.*GPU.*Kokkos_ROOT'

call 3 Kokkos_ROOT="$work/kokkos" "$run" heat
has err 'Cuda back end, in .*build/kokkos-'
has err 'warning: .*will not run under mpirun'
lacks err 'warning.*GPU'

call 1 Kokkos_ROOT="$work/bin" "$run" heat
has err 'KokkosConfig.cmake'

call 0 "../a clone/scripts/test" -R grid
has calls 'a clone/build -DCEMENTITE_BUILD_TESTS=ON$'
has err 'warning: the tests on several ranks will be skipped'
has calls '^ctest .* -R grid$'
