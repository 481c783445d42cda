// benchmark_gemm: distributed dense products beside their peers, the local BLAS and cuBLAS.

#include <algorithm>
#include <cementite/core/error.hpp>
#include <cementite/core/version.hpp>
#include <cementite/parallel/runtime/device.hpp>
#include <cementite/parallel/runtime/network.hpp>
#include <chrono>
#include <iostream>

#include "../options.hpp"
#include "../parts/figures.hpp"
#include "shapes.hpp"

namespace benchmark {

using namespace cementite;

void multiply(const Shape& shape, const Operands& operands, const MatrixDistribution& layout,
              const GemmContext& context) {
  const auto [ssb, n, rows] = shape;
  const auto [first, second, square, ld] = operands;
  if (ssb) {
    pgemm_ssb(n, n, rows, MatrixOp::transpose, 1, first, rows, second, rows, 0, square, ld, 0, 0,
              layout, context);
  } else {
    pgemm_sbs(rows, n, n, 1, first, rows, square, ld, 0, 0, layout, 0, second, rows, context);
  }
}

std::vector<double> race(const Communicator& ranks, const std::vector<Contender>& contenders,
                         int repeats, const std::function<void(const std::string&)>& check) {
  for (const Contender& one : contenders) {
    one.run();
    check(one.name);
  }
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round < repeats; ++round) {
    for (std::size_t k = 0; k < contenders.size(); ++k) {
      static_cast<void>(ranks.sum(0.0));
      const auto start = std::chrono::steady_clock::now();
      contenders[k].run();
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      times[k].push_back(ranks.max(time.count()));
    }
  }
  std::vector<double> medians;
  for (auto& list : times) {
    std::ranges::sort(list);
    medians.push_back(list[list.size() / 2]);
  }
  return medians;
}

namespace {

void run_all(const Communicator& ranks, const Options& options) {
  check_json_file(options.json);
  std::vector<FigureRow> rows;
  for (const bool gpu : {false, true}) {
    if (gpu && (!detail::Device::is_gpu || ranks.size() > 1)) continue;
    for (const bool ssb : {true, false}) {
      for (const auto& [n, host_rows, gpu_rows] : {std::array{48, 1'000'000, 1'000'000},
                                                   {300, 100'000, 500'000},
                                                   {1000, 20'000, 100'000},
                                                   {4000, 4000, 40'000}}) {
        const std::string name = detail::text(gpu ? "gpu/" : "host/", ssb ? "ssb" : "sbs", n);
        if (!std::regex_search(name, options.cases)) continue;
        const auto scaled = [&](int size) {
          return std::max(1, static_cast<int>(size * options.scale));
        };
        const Shape shape{ssb, scaled(n), scaled((gpu ? gpu_rows : host_rows) / ranks.size())};
        Figures figures;
        if (!gpu) figures = on_host(ranks, shape, options.repeats);
#ifdef CEMENTITE_HAVE_CUBLAS
        if (gpu) figures = on_gpu(shape, options.repeats);
#endif
        rows.push_back({name, figures});
        if (ranks.rank() == 0) print_row(rows.back(), options.json);
      }
    }
  }
  if (rows.empty()) throw InputError("--cases matches no row, such as host/ssb48 or gpu/sbs4000");
  if (ranks.rank() == 0)
    write_rows(rows, detail::Device::is_gpu ? "with a GPU" : "host", ranks.size(), options.json);
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  using namespace cementite;
  const benchmark::Program program{
      "benchmark_gemm",
      "Times dense products, in Gflop/s over all ranks. Start it with mpirun for several.",
      {.repeats = 5}};
  const auto options =
      benchmark::parse_options(argc, argv, program, std::string(library_version()));
  if (options.exit_status) return *options.exit_status;
  Communicator ranks;
  try {
    ranks = Communicator::world();
    benchmark::run_all(ranks, options);
  } catch (const std::exception& error) {
    if (detail::elect_reporter(ranks)) std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
