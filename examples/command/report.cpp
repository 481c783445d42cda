#include "command/report.hpp"

#include <iomanip>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

namespace command {
namespace {

void print_components(std::ostream& out, const std::vector<double>& values) {
  const char* separator = "";
  for (const double value : values) out << std::exchange(separator, ", ") << value;
}

// Each starts a line of its own.
void print_places_and_totals(std::ostream& out, const Report& r) {
  out << std::left;
  for (const Figure& figure : r.figures) {
    if (figure.place.empty()) continue;
    out << '\n' << std::setw(13) << figure.label << figure.value << " at (";
    print_components(out, figure.place);
    out << ')';
  }
  if (!r.totals) return;
  for (const auto& [set, values] : r.totals->rows) {
    out << '\n' << std::setw(13) << r.totals->label << set << ": ";
    print_components(out, values);
  }
}

}  // namespace

std::string to_summary(const Report& r) {
  std::ostringstream out;
  out << "device       " << r.device << '\n';
  if (r.ranks > 1) {
    out << "parts        " << r.ranks << (r.binding.empty() ? "" : ", the first ") << r.binding
        << '\n';
  }
  std::map<std::pair<std::string, std::string>, int> pairs;
  for (const auto& pair : r.transports) ++pairs[{name(pair.transport), pair.passed_over}];
  for (const auto& [path, count] : pairs) {
    out << "transport    " << path.first << " for " << count << (count == 1 ? " pair" : " pairs")
        << (path.second.empty() ? "" : "; passed over " + path.second) << '\n';
  }
  out << "mesh         " << r.cells << (r.cells == 1 ? " cell (" : " cells (") << r.elements
      << ")\n";
  if (r.adaptations) {
    out << "adapted      " << *r.adaptations << (r.adaptations == 1 ? " time\n" : " times\n");
  }
  for (const std::string& note : r.notes) out << "note         " << note << '\n';
  out << "system       " << r.ndofs << " dofs, " << r.nnz << " entries\n";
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
    if (!figure.place.empty()) continue;
    out << std::exchange(separator, ", ") << figure.label;
    if (figure.list.empty()) out << ' ' << figure.value;
    for (std::size_t k = 0; k < figure.list.size(); ++k) {
      out << '\n' << std::right << std::setw(12) << k + 1 << ' ' << figure.list[k];
    }
  }
  print_places_and_totals(out, r);
  if (r.estimated_error) {
    out << "\naccuracy     estimated_error " << std::setprecision(3) << *r.estimated_error
        << ", relative, in the energy norm";
  }
  out << "\nseconds     " << std::fixed << std::setprecision(3);
  separator = " ";
  double to_solution = 0;
  for (const auto& [phase, seconds] : r.seconds) {
    out << std::exchange(separator, ", ") << phase << ' ' << seconds;
    if (phase != "results" && phase != "output") to_solution += seconds;
  }
  out << "\nto solution  " << to_solution << " s, of which the solver's set-up took "
      << r.solver_setup_seconds << " s\n";
  if (!r.output.empty()) out << "output       " << r.output << '\n';
  if (!r.picture.empty()) out << "picture      " << r.picture << '\n';
  if (!r.checkpoint.empty()) out << "checkpoint   " << r.checkpoint << '\n';
  return out.str();
}

std::string to_json(const Report& r) {
  nlohmann::ordered_json json = {{"cells", r.cells}, {"ndofs", r.ndofs}, {"nnz", r.nnz}};
  for (const Figure& figure : r.figures) {
    json[figure.key] = figure.value;
    if (figure.is_count) json[figure.key] = static_cast<std::int64_t>(figure.value);
    if (!figure.list.empty()) json[figure.key] = figure.list;
    if (!figure.place.empty()) json[figure.key + "_at"] = figure.place;
  }
  if (r.totals) {
    auto& by_set = json[r.totals->key] = nlohmann::ordered_json::object();
    for (const auto& [set, values] : r.totals->rows) {
      by_set[set] = values;
      if (values.size() == 1) by_set[set] = values[0];
    }
  }
  if (r.estimated_error) json["estimated_error"] = *r.estimated_error;
  if (r.adaptations) json["adaptations"] = *r.adaptations;
  json["solver"] = r.solver;
  json["iterations"] = r.iterations;
  if (!r.notes.empty()) json["notes"] = r.notes;
  json["device"] = r.device;
  json["ranks"] = r.ranks;
  for (const auto& [lower, higher, transport, passed_over] : r.transports) {
    json["transports"].push_back(
        {{"parts", {lower, higher}}, {"transport", name(transport)}, {"passed_over", passed_over}});
  }
  for (const auto& [phase, seconds] : r.seconds) json["seconds"][phase] = seconds;
  return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace command
