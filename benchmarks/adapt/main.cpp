// Times local refinement with the transfer of a solution, and the whole adaptive loop.

#include "../parts/report_rows.hpp"
#include "cases.hpp"
#include "cementite/core/version.hpp"

using namespace cementite;

namespace benchmark {
namespace {

void run_all(const Context& context, const Options& options) {
  report_rows(context, options, [&](const auto& report) {
    const AdaptBench bench{context, options, report};
    run_refinement(bench);
    run_fichera(bench);
  });
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const benchmark::Program program{
      "benchmark_adapt",
      "Times adaptive refinement. The cases are refine/SHAPE/MARKS/GRID and fichera/SHAPE, where "
      "SHAPE is tetrahedra or hexahedra, MARKS is scattered or contiguous, and GRID is fresh, "
      "adapted or mfem.",
      {.scale = on_gpu ? 1 : 0.2, .repeats = 3, .fraction = 0.5}};
  const auto options =
      benchmark::parse_options(argc, argv, program, std::string(library_version()));
  if (options.exit_status) return *options.exit_status;
  return run(argc, argv, [&](auto& context) { benchmark::run_all(context, options); });
}
