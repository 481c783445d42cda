#include "report.hpp"

#include <iomanip>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "cementite/core/version.hpp"

namespace fabric {
namespace {

using namespace cementite;
using Json = nlohmann::ordered_json;

void print_matrix(std::ostream& out, const CaseResult& result) {
  for (const std::string& column : result.columns) out << '\t' << column;
  for (std::size_t row = 0; row < result.rows.size(); ++row) {
    out << '\n' << result.rows[row];
    for (const std::optional<double>& value : result.matrix[row])
      value ? out << '\t' << *value : out << "\tN/A";
  }
  out << '\n';
}

Json case_as_json(const CaseRun& run) {
  const CaseResult& result = run.result;
  if (!result.waived.empty())
    return {{"name", run.name}, {"status", "waived"}, {"reason", result.waived}};
  Json json{{"name", run.name},    {"status", "passed"},  {"seconds", run.seconds},
            {"unit", result.unit}, {"rows", result.rows}, {"columns", result.columns}};
  for (const auto& values : result.matrix) {
    Json row = Json::array();
    for (const auto& value : values) row.push_back(value ? Json(*value) : Json());
    json["matrix"].push_back(row);
  }
  for (const auto& [copy, value, path] : result.copies) {
    json["copies"].push_back({{"source", copy.source},
                              {"destination", copy.destination},
                              {"path", path},
                              {"value", value}});
  }
  json["outliers"] = Json::array();
  for (const Outlier& one : result.outliers) {
    json["outliers"].push_back({{"source", one.source},
                                {"destination", one.destination},
                                {"value", one.value},
                                {"usual", one.usual},
                                {"description", one.description()}});
  }
  return json;
}

}  // namespace

std::string heading(const Fabric& fabric, const Options& options) {
  std::ostringstream out;
  out << "cementite-fabric " << library_version() << '\n';
  for (const std::string& note : fabric.notes()) out << note << '\n';
  const CaseOptions& cases = options.cases;
  out << "Buffers of " << (cases.bytes >> 20) << " MiB (" << options.buffers << "), "
      << cases.iterations << " iterations, " << cases.latency_iterations << " loads for a latency\n"
      << "RNG key " << cases.key << '\n';
  int number = 0;
  for (const auto& [host, gpu, rack] : fabric.ranks())
    out << "Rank " << number++ << ": " << host << ", " << gpu << ", rack " << rack << '\n';
  return out.str();
}

std::string to_text(const CaseRun& run, bool shared_gpu) {
  const CaseResult& result = run.result;
  std::ostringstream out;
  out << std::fixed << std::setprecision(2);
  if (result.waived.empty()) {
    print_matrix(out, result);
    std::set<std::string> paths;
    for (const CopyResult& one : result.copies) paths.insert(one.path);
    out << "Unit " << result.unit << "\nPath";
    for (const std::string& path : paths) out << ' ' << path;
    out << (shared_gpu ? " (shared GPU)\n" : "\n");
  } else {
    out << "testcase WAIVED: " << result.waived << '\n';
  }
  for (const Outlier& outlier : result.outliers) out << "Outlier " << outlier.description() << '\n';
  out << "ExecutionTime " << run.name << ' ' << std::setprecision(3) << run.seconds << " s\nDone "
      << run.name << '\n';
  return out.str();
}

std::string to_json(const Fabric& fabric, const Options& options,
                    const std::vector<CaseRun>& runs) {
  const CaseOptions& cases = options.cases;
  Json json{{"version", library_version()},
            {"notes", fabric.notes()},
            {"bytes", cases.bytes},
            {"iterations", cases.iterations},
            {"latency_iterations", cases.latency_iterations},
            {"allocator", options.buffers},
            {"rng_key", cases.key},
            {"shared_gpu", fabric.shares_a_gpu()}};
  for (const auto& [host, gpu, rack] : fabric.ranks())
    json["ranks"].push_back({{"host", host}, {"gpu", gpu}, {"rack", rack}});
  for (const CaseRun& run : runs) json["cases"].push_back(case_as_json(run));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace fabric
