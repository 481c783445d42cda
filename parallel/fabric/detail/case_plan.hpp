#pragma once

// The steps of run_case before and after the copies.

#include "cementite/parallel/fabric/cases.hpp"

namespace cementite::detail {

/// The copies of a case, and where each shows in its matrix. A cell is the median, over the
/// measurements that have copies in it, of their sum.
struct CasePlan {
  struct Measurement {
    std::vector<FabricCopy> copies;
    std::vector<std::pair<int, int>> cells;  ///< [copy]: row and column
  };

  std::vector<std::string> rows, columns;
  std::vector<Measurement> measurements;
  std::string needs = {};  ///< why there are none
};

/// `racks` has each rank's.
CasePlan plan_case(const std::string& name, const std::vector<std::string>& racks,
                   const CaseOptions& options = {});

/// A slow GPU stands in place of its links.
std::vector<Outlier> find_outliers(const std::vector<CopyResult>& results,
                                   const std::vector<FabricRank>& ranks);

}  // namespace cementite::detail
