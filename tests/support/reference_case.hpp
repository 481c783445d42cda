#pragma once

#include <map>

#include "support/test.hpp"

namespace cementite::test {

using Figures = std::map<std::string, double>;

/// Compares with every row of a case of ferrite/reference-values.tsv. A row that `found` lacks is a
/// failure.
inline void expect_whole_case(const std::string& name, const Figures& found) {
  int n_rows = 0;
  for (const auto& row : read_table("ferrite/reference-values.tsv")) {
    if (row[0] != name) continue;
    ++n_rows;
    if (found.contains(row[1])) {
      expect_reference(name, row[1], found.at(row[1]));
    } else {
      ADD_FAILURE() << name << ": " << row[1] << " was not computed";
    }
  }
  EXPECT_GT(n_rows, 0) << "there is no reference case " << name;
}

}  // namespace cementite::test
