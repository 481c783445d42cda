// Runs the measurements of one test case, and reduces their results to the case's matrix.

#include <algorithm>
#include <map>

#include "cementite/parallel/fabric/detail/case_plan.hpp"

namespace cementite {

CaseResult run_case(Fabric& fabric, const std::string& name, const CaseOptions& options) {
  std::vector<std::string> racks;
  for (const FabricRank& rank : fabric.ranks()) racks.push_back(rank.rack);
  const detail::CasePlan plan = detail::plan_case(name, racks, options);
  if (plan.measurements.empty()) return {plan.needs};
  for (const auto& measurement : plan.measurements) {
    if (const std::string why = fabric.why_unsupported(measurement.copies); !why.empty())
      return {why};
  }

  CaseResult result{.rows = plan.rows, .columns = plan.columns};
  std::map<std::pair<int, int>, std::vector<double>> samples;
  for (const auto& [copies, cells] : plan.measurements) {
    const std::vector<CopyResult> found = fabric.measure(copies);
    if (name == "csv_pattern") fabric.release();
    std::map<std::pair<int, int>, double> sums;
    for (std::size_t k = 0; k < found.size(); ++k) sums[cells[k]] += found[k].value;
    for (const auto& [cell, sum] : sums) samples[cell].push_back(sum);
    result.copies.insert(result.copies.end(), found.begin(), found.end());
  }
  fabric.release();

  result.matrix.assign(plan.rows.size(), std::vector<std::optional<double>>(plan.columns.size()));
  for (auto& [cell, values] : samples) {
    std::ranges::sort(values);
    result.matrix[cell.first][cell.second] = values[values.size() / 2];
  }
  const auto latencies = std::ranges::count_if(
      result.copies, [](const CopyResult& one) { return one.copy.method == CopyMethod::latency; });
  result.unit = latencies == 0                           ? "GB/s"
                : latencies == std::ssize(result.copies) ? "ns"
                                                         : "GB/s or ns";
  result.outliers = detail::find_outliers(result.copies, fabric.ranks());
  return result;
}

}  // namespace cementite
