#include "figures.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "../options.hpp"

namespace benchmark {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void print_row(const FigureRow& row, const std::string& json) {
  std::ostream& out = json == "-" ? std::cerr : std::cout;
  out << std::left << std::setw(20) << row.name << std::setprecision(4);
  for (const auto& [name, value] : row.figures) out << "  " << name << ' ' << value;
  out << '\n' << std::flush;
}

void write_rows(const std::vector<FigureRow>& rows, const std::string& machine, int n_parts,
                const std::string& json) {
  nlohmann::ordered_json all{{"machine", machine}, {"parts", n_parts}};
  for (const FigureRow& row : rows) {
    for (const auto& [name, value] : row.figures) all["results"][row.name][name] = value;
  }
  write_json_file(json, all.dump(2) + '\n');
}

}  // namespace benchmark
