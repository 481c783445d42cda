#pragma once

// The run of a benchmark whose results are rows of figures, on any number of ranks.

#include <vector>

#include "../options.hpp"
#include "cementite/core/error.hpp"
#include "cementite/parallel/context.hpp"
#include "figures.hpp"

namespace benchmark {

/// Calls `measure(report)`, which passes each finished row to `report`. The first rank prints the
/// rows as they come, and writes the JSON at the end. It checks that file before any time is spent.
template <class Measure>
void report_rows(const cementite::Context& context, const Options& options,
                 const Measure& measure) {
  const cementite::Communicator& ranks = context.communicator();
  const bool speaks = ranks.rank() == 0;
  agree_on_errors(ranks, [&] {
    if (speaks) check_json_file(options.json);
  });
  std::vector<FigureRow> rows;
  measure([&](const FigureRow& row) {
    rows.push_back(row);
    if (speaks) print_row(row, options.json);
  });
  if (rows.empty())
    throw cementite::InputError("--cases matches no row; see --help for their names");
  if (speaks) write_rows(rows, context.device_name(), ranks.size(), options.json);
}

}  // namespace benchmark
