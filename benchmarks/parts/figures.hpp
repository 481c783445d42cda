#pragma once

// Rows of named figures, as text and as JSON. This header needs no Kokkos.

#include <string>
#include <utility>
#include <vector>

namespace benchmark {

struct FigureRow {
  std::string name;
  std::vector<std::pair<std::string, double>> figures;
};

/// Of an even count, the greater of the two middle values.
double median(std::vector<double> values);

/// Prints the row, to stderr if the JSON goes to stdout.
void print_row(const FigureRow& row, const std::string& json);

void write_rows(const std::vector<FigureRow>& rows, const std::string& machine, int n_parts,
                const std::string& json);

}  // namespace benchmark
