#include "table.hpp"

#include <algorithm>
#include <array>
#include <cementite/core/error.hpp>
#include <cstdio>
#include <iostream>
#include <nlohmann/json.hpp>

#include "../options.hpp"

namespace benchmark {
namespace {

using cementite::SolveResult;

double seconds(const SolveResult& run) { return run.setup_seconds + run.solve_seconds; }

SolveResult median(std::vector<SolveResult> runs) {
  std::ranges::sort(runs, {}, seconds);
  return runs[runs.size() / 2];
}

}  // namespace

SolveTable::SolveTable(std::string json, std::string machine)
    : json_(std::move(json)), machine_(std::move(machine)) {
  check_json_file(json_);
  text() << machine_ << "; seconds\n"
         << "case        variant                dofs  its   set-up    solve     both    first "
            "residual  method\n";
}

std::ostream& SolveTable::text() const { return json_ == "-" ? std::cerr : std::cout; }

void SolveTable::add(SolveRow row) {
  const SolveResult run = median(row.runs);
  std::array<char, 160> line{};
  std::snprintf(line.data(), line.size(), "%-11s %-17s %9lld %4d %8.3f %8.3f %8.3f %8.3f %8.1e  ",
                row.name.c_str(), row.variant.c_str(), static_cast<long long>(row.dofs),
                run.iterations, run.setup_seconds, run.solve_seconds, seconds(run),
                seconds(row.runs[0]), run.residual);
  text() << line.data() << run.method << (run.converged ? "\n" : ": FAILED\n") << std::flush;
  rows_.push_back(std::move(row));
}

void SolveTable::finish() const {
  nlohmann::ordered_json all{{"machine", machine_}, {"results", nlohmann::json::array()}};
  std::string failures;
  for (const SolveRow& row : rows_) {
    const SolveResult run = median(row.runs);
    all["results"].push_back({{"case", row.name},
                              {"variant", row.variant},
                              {"dofs", row.dofs},
                              {"method", run.method},
                              {"converged", run.converged},
                              {"iterations", run.iterations},
                              {"residual", run.residual},
                              {"setup_seconds", run.setup_seconds},
                              {"solve_seconds", run.solve_seconds},
                              {"first_seconds", seconds(row.runs[0])}});
    if (row.ours && !run.converged) {
      failures +=
          (failures.empty() ? "" : "\n") + row.name + '/' + row.variant + ": " + run.message;
    }
  }
  write_json_file(json_, all.dump(2) + '\n');
  if (!failures.empty()) throw cementite::SolverError(failures);
}

}  // namespace benchmark
