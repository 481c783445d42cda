#pragma once

// A matrix of several fields, seen as a table of blocks.

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cementite/fem/solvers/multigrid/unknowns.hpp"

namespace cementite::detail {

/// The fields of one sparsity pattern, and the patterns of the blocks between them. Without a dof
/// handler there are two fields: the rows with a positive diagonal entry, and the others.
class FieldMatrices {
 public:
  template <class T>
  explicit FieldMatrices(const CsrMatrix<T>& K);

  [[nodiscard]] const std::shared_ptr<const SparsityPattern>& pattern() const { return pattern_; }
  [[nodiscard]] int count() const { return static_cast<int>(fields_.size()); }
  [[nodiscard]] const std::string& name(int k) const { return names_[k]; }
  [[nodiscard]] const Unknowns& unknowns(int k) const { return fields_[k]; }
  [[nodiscard]] const Subsystem& subsystem(int k) const { return fields_[k].subsystem; }

  /// Returns the pattern of the rows of field `row` and the columns of field `column`.
  const Graph& graph(int row, int column);

  /// Returns those entries of K, which has this pattern.
  template <class T>
  BlockMatrix block(const CsrMatrix<T>& K, int row, int column) {
    return node_matrix(subsystem(row), subsystem(column), K, graph(row, column));
  }

 private:
  std::shared_ptr<const SparsityPattern> pattern_;
  std::vector<std::string> names_;
  std::vector<Unknowns> fields_;
  std::map<std::pair<int, int>, Graph> graphs_;
};

/// Returns whether the diagonal is positive in all rows of the subsystem.
template <class T>
bool is_positive_on(const Subsystem& subsystem, const Vector<T>& diagonal);

/// Returns the largest magnitude of A's entries on all ranks. `rows` is the map of its rows.
double largest_entry(const IndexMap& rows, const BlockMatrix& A);

}  // namespace cementite::detail
