#include "command/report.hpp"

#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>

namespace command {

std::string to_summary(const Report& r) {
  std::ostringstream out;
  out << "device       " << r.device << '\n'
      << "mesh         " << r.cells << (r.cells == 1 ? " cell (" : " cells (") << r.elements
      << ")\n"
      << "system       " << r.ndofs << " dofs, " << r.nnz << " entries\n";
  if (!r.solver.empty()) {
    out << "solver       " << r.solver << ", ";
    if (r.iterations > 0) {
      out << r.iterations << (r.iterations == 1 ? " iteration, " : " iterations, ");
    }
    out << "relative residual " << std::setprecision(2) << r.residual << '\n';
    if (!r.reason.empty()) out << "chosen       " << r.reason << '\n';
  }
  out << std::left << std::setw(12) << r.subject << std::setprecision(10);
  const char* separator = " ";
  for (const Figure& figure : r.figures) {
    out << std::exchange(separator, ", ") << figure.label << ' ' << figure.value;
  }
  out << "\nseconds     " << std::fixed << std::setprecision(3);
  separator = " ";
  double to_solution = 0;
  for (const auto& [phase, seconds] : r.seconds) {
    out << std::exchange(separator, ", ") << phase << ' ' << seconds;
    if (phase != "output") to_solution += seconds;
  }
  out << "\nto solution  " << to_solution << " s, of which the solver's set-up took "
      << r.solver_setup_seconds << " s\n";
  if (!r.output.empty()) out << "output       " << r.output << '\n';
  return out.str();
}

std::string to_json(const Report& r) {
  nlohmann::ordered_json json = {{"cells", r.cells}, {"ndofs", r.ndofs}, {"nnz", r.nnz}};
  for (const Figure& figure : r.figures) json[figure.key] = figure.value;
  json["solver"] = r.solver;
  json["iterations"] = r.iterations;
  json["device"] = r.device;
  json["ranks"] = r.ranks;
  for (const auto& [phase, seconds] : r.seconds) json["seconds"][phase] = seconds;
  return json.dump() + '\n';
}

}  // namespace command
