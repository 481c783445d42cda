// benchmark_fabric: the fabric test's rate of a copy, beside bare calls of cudaMemcpyAsync into the
// same rank's memory.

#include <algorithm>
#include <cementite/core/version.hpp>
#include <cementite/parallel/fabric/fabric.hpp>
#include <cementite/parallel/runtime/cuda_check.hpp>
#include <cementite/parallel/runtime/failures.hpp>
#include <cementite/parallel/runtime/messages.hpp>
#include <chrono>
#include <random>

#include "options.hpp"
#include "parts/figures.hpp"

namespace {

using namespace cementite;
using detail::check;

// By the host's clock, on the source.
double bare_rate(const Communicator& ranks, const FabricCopy& copy) {
  void* own = nullptr;
  std::vector<cudaIpcMemHandle_t> handles(1);
  check(cudaMalloc(&own, copy.bytes), "allocating");
  std::vector<std::uint32_t> noise(copy.bytes / 4);  // a GPU moves zeros with less power
  std::ranges::generate(noise, std::minstd_rand());
  check(cudaMemcpy(own, noise.data(), 4 * noise.size(), cudaMemcpyDefault), "filling");
  check(cudaIpcGetMemHandle(handles.data(), own), "exporting");
  handles = detail::gather_to_all(ranks, handles);
  std::chrono::duration<double> time{};
  if (ranks.rank() == copy.source) {
    void* theirs = nullptr;
    check(cudaIpcOpenMemHandle(&theirs, handles[copy.destination], cudaIpcMemLazyEnablePeerAccess),
          "opening");
    for (const int count : {1, copy.iterations}) {
      const auto start = std::chrono::steady_clock::now();
      for (int k = 0; k < count; ++k)
        check(cudaMemcpyAsync(theirs, own, copy.bytes, cudaMemcpyDefault), "copying");
      check(cudaDeviceSynchronize(), "waiting");
      time = std::chrono::steady_clock::now() - start;
    }
    check(cudaIpcCloseMemHandle(theirs), "closing");
  }
  const double seconds = ranks.max(time.count());
  check(cudaFree(own), "freeing");
  return 1e-9 * static_cast<double>(copy.bytes) * copy.iterations / seconds;
}

void run_all(const benchmark::Options& options) {
  const Communicator ranks = Communicator::world();
  if (ranks.size() == 1) throw InputError("start it with mpirun, on 2 ranks or more of one node");
  Fabric fabric(ranks, {.parts = {.transport = HaloTransport::ipc}});
  std::vector<benchmark::FigureRow> rows;
  for (int source = 0; source < ranks.size(); ++source) {
    FabricCopy copy{source, (source + 1) % ranks.size()};
    copy.bytes = static_cast<std::size_t>(static_cast<double>(copy.bytes) * options.scale);
    const std::string name = detail::text(source, "->", copy.destination);
    if (!std::regex_search(name, options.cases)) continue;
    std::vector<double> ours, bare;
    for (int k = 0; k < options.repeats; ++k) {
      ours.push_back(fabric.measure({copy})[0].value);
      bare.push_back(bare_rate(ranks, copy));
    }
    std::ranges::sort(ours);
    std::ranges::sort(bare);
    const int middle = options.repeats / 2;
    rows.push_back({name,
                    {{"fabric_GB_s", ours[middle]},
                     {"bare_GB_s", bare[middle]},
                     {"ratio", ours[middle] / bare[middle]}}});
    if (ranks.rank() == 0) print_row(rows.back(), options.json);
  }
  fabric.release();
  if (ranks.rank() == 0) write_rows(rows, fabric.ranks()[0].gpu, ranks.size(), options.json);
}

}  // namespace

int main(int argc, char** argv) {
  const benchmark::Program program{"benchmark_fabric",
                                   "Compares the fabric test's rates with those of bare copies.",
                                   {.repeats = 5}};
  const auto options =
      benchmark::parse_options(argc, argv, program, std::string(library_version()));
  if (options.exit_status) return *options.exit_status;
  return detail::report_failures([&] { run_all(options); });
}
