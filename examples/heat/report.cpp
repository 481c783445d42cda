#include "report.hpp"

#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>

namespace heat {

std::string to_summary(const Report& r) {
  std::ostringstream out;
  out << "device       " << r.device << '\n'
      << "mesh         " << r.cells << (r.cells == 1 ? " cell (" : " cells (") << r.elements
      << ")\n"
      << "system       " << r.ndofs << " dofs, " << r.nnz << " entries\n"
      << "solver       " << r.solver << ", ";
  if (r.iterations > 0)
    out << r.iterations << (r.iterations == 1 ? " iteration, " : " iterations, ");
  out << "relative residual " << std::setprecision(2) << r.residual << '\n'
      << std::setprecision(10) << "temperature  min " << r.u_min << ", max " << r.u_max << ", norm "
      << r.u_norm << ", integral " << r.u_integral << '\n'
      << "seconds     " << std::fixed << std::setprecision(3);
  const char* separator = " ";
  for (const auto& [phase, seconds] : r.seconds) {
    out << std::exchange(separator, ", ") << phase << ' ' << seconds;
  }
  out << '\n';
  if (!r.output.empty()) out << "output       " << r.output << '\n';
  return out.str();
}

std::string to_json(const Report& r) {
  nlohmann::ordered_json json = {{"cells", r.cells},
                                 {"ndofs", r.ndofs},
                                 {"nnz", r.nnz},
                                 {"u_min", r.u_min},
                                 {"u_max", r.u_max},
                                 {"u_norm", r.u_norm},
                                 {"u_integral", r.u_integral},
                                 {"iterations", r.iterations},
                                 {"device", r.device},
                                 {"ranks", r.ranks}};
  for (const auto& [phase, seconds] : r.seconds) json["seconds"][phase] = seconds;
  return json.dump() + '\n';
}

}  // namespace heat
