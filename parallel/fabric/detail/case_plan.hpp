#pragma once

// The steps of run_case that need no hardware: planning the copies, and finding outliers.

#include "cementite/parallel/fabric/cases.hpp"

namespace cementite::detail {

/// The copies of a case, and the entry of the result matrix that each one contributes to. Copies of
/// one measurement run concurrently, and are summed if they share an entry. If several measurements
/// contribute to an entry, it is the median of their sums.
struct CasePlan {
  struct Measurement {
    std::vector<FabricCopy> copies;
    std::vector<std::pair<int, int>> cells;  ///< [copy]: row and column
  };

  std::vector<std::string> rows, columns;
  std::vector<Measurement> measurements;
  std::string needs = {};  ///< why the case is waived, if there are no measurements
};

/// `racks[rank]` is the rack of each rank.
CasePlan plan_case(const std::string& name, const std::vector<std::string>& racks,
                   const CaseOptions& options = {});

/// Returns the slow links. A GPU most of whose links are slow is reported instead of those links.
std::vector<Outlier> find_outliers(const std::vector<CopyResult>& results,
                                   const std::vector<FabricRank>& ranks);

}  // namespace cementite::detail
