#pragma once

// The approximate inverse that the library chooses for one field of a block preconditioner.

#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/solvers/blocks/field_matrices.hpp"
#include "cementite/fem/solvers/blocks/flux_schur.hpp"
#include "cementite/fem/solvers/blocks/pressure_schur.hpp"

namespace cementite::detail {

/// What the inverses of all fields share during one set-up.
template <class T>
struct BlockSetUp {
  BlockSetUp(const CsrMatrix<T>& matrix, FieldMatrices& of_pattern, bool keeps_symmetry);

  /// Returns a block of K, which is extracted once.
  const BlockMatrix& block(int row, int column);

  const CsrMatrix<T>& K;
  FieldMatrices& fields;
  bool symmetric;              ///< whether the inverses have to be symmetric
  Vector<T> diagonal;          ///< of K
  std::vector<bool> positive;  ///< [field]: whether its diagonal is
  std::vector<int> velocity;   ///< [field]: for a pressure, the field that it acts on, or else -1

 private:
  std::map<std::pair<int, int>, BlockMatrix> blocks_;
};

template <class T>
class BlockInverse {
 public:
  BlockInverse(int field, const AmgOptions& options) : field_(field), options_(options) {}

  /// Chooses the method for K's values, and sets it up. All calls have the same pattern.
  void update(BlockSetUp<T>& set_up);

  /// The sign of the block, or of the Schur complement, whose magnitude `apply` inverts.
  [[nodiscard]] int sign() const { return sign_; }

  /// r and the result are indexed by position. The next call overwrites the result.
  [[nodiscard]] const T* apply(const T* r) const;
  [[nodiscard]] std::string description() const;

 private:
  bool update_pressure(BlockSetUp<T>& set_up);
  bool update_darcy(BlockSetUp<T>& set_up);
  void update_hierarchy(BlockSetUp<T>& set_up);

  int field_;
  AmgOptions options_;
  int sign_ = 1;
  Subsystem rows_;
  // One of these four is in use.
  std::optional<FluxSchur<T>> darcy_;
  std::optional<PressureSchur<T>> pressure_;
  std::optional<Hierarchy<T>> hierarchy_;
  DeviceArray<T> weights_, result_;  // the inverse diagonal of the Schur complement
  int velocity_ = -1;                // the field that `darcy_` or `pressure_` was made for
  bool is_flow_ = false;             // whether `hierarchy_` was made for a flow's velocity or flux
  bool is_mass_ = false;             // whether it is a flux, which is only smoothed
};

/// Returns the sign that most diagonal entries of the field's Schur complement have.
template <class T>
int schur_sign(BlockSetUp<T>& set_up, int field);

}  // namespace cementite::detail
