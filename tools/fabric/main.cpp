// cementite-fabric: runs the cases of the fabric test on all ranks, and reports from rank 0.

#include <chrono>
#include <iostream>
#include <random>

#include "cementite/core/atomic_file.hpp"
#include "cementite/core/error.hpp"
#include "command/launch.hpp"
#include "command/text.hpp"
#include "report.hpp"

namespace fabric {
namespace {

using namespace cementite;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Rank 0 alone writes, so the hosts need no folder in common.
void on_first(const Communicator& ranks, const std::function<void()>& action) {
  agree_on_errors(ranks, [&] {
    if (ranks.rank() == 0) action();
  });
}

void prepare(const Communicator& ranks, Options& options) {
  CaseOptions& cases = options.cases;
  cases.key = options.key.value_or(ranks.all_gather(std::random_device()())[0]);
  if (!options.csv_input) return;
  cases.traffic = read_traffic(ranks, *options.csv_input,
                               {cases.bytes, cases.iterations, cases.latency_iterations});
  if (options.csv_output) on_first(ranks, [&] { const AtomicFile trial(*options.csv_output); });
}

void run_all(const Communicator& ranks, Options options) {
  prepare(ranks, options);
  Fabric fabric(ranks, options.fabric);
  const auto say = [&](const std::string& words) {
    if (ranks.rank() == 0 && !options.json) command::print(words);
  };
  if (fabric.shares_a_gpu() && ranks.rank() == 0)
    std::cerr << "warning: several ranks share a GPU, so these are not the rates of links\n";
  say(heading(fabric, options));
  std::vector<CaseRun> runs;
  for (const std::string& name : options.names) {
    const auto first_start = Clock::now();
    for (int round = 0, more = 1; more != 0; ++round) {
      const std::string title =
          options.repeat || options.duration ? command::text(name, "_iter_", round) : name;
      say("\nRunning " + title + '\n');
      const auto start = Clock::now();
      CaseRun run{title, run_case(fabric, name, options.cases), seconds_since(start)};
      say(to_text(run, fabric.shares_a_gpu()));
      const bool ran = run.result.waived.empty();
      if (ran && name == "csv_pattern" && options.csv_output) {
        on_first(ranks, [&] {
          write_traffic(*options.csv_output, options.cases.traffic, run.result.copies);
        });
      }
      if (options.json) runs.push_back(std::move(run));
      const bool wanted = options.duration ? seconds_since(first_start) < *options.duration
                                           : round + 1 < options.repeat.value_or(1);
      more = static_cast<int>(ranks.all_gather(ran && wanted ? 1 : 0)[0]);
    }
  }
  if (options.json && ranks.rank() == 0) command::print(to_json(fabric, options, runs));
}

}  // namespace
}  // namespace fabric

int main(int argc, char** argv) {
  std::optional<fabric::Options> options;
  const auto parse = [&] { return (options = fabric::parse_options(argc, argv)).has_value(); };
  if (const auto status = command::parse_once(parse)) return *status;
  return cementite::run_on_ranks(options->fabric.parts, [&](const cementite::Communicator& ranks) {
    fabric::run_all(ranks, *options);
  });
}
