// Times local refinement with the transfer of a solution, and the whole adaptive loop.

#include "cases.hpp"
#include "cementite/core/error.hpp"
#include "cementite/core/version.hpp"

using namespace cementite;

namespace benchmark {
namespace {

void run_all(const Context& context, const Options& options) {
  const bool speaks = context.communicator().rank() == 0;
  agree_on_errors(context.communicator(), [&] {
    if (speaks) check_json_file(options.json);
  });
  std::vector<FigureRow> rows;
  const AdaptBench bench{context, options, [&](const FigureRow& row) {
                           rows.push_back(row);
                           if (speaks) print_row(row, options.json);
                         }};
  run_refinement(bench);
  run_fichera(bench);
  if (rows.empty()) throw InputError("--cases matches no row; see --help for their names");
  if (speaks) write_rows(rows, context.device_name(), context.communicator().size(), options.json);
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
