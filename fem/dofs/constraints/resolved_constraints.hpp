#pragma once

// A handler's multi-point constraints after elimination, and the library's internal access to a
// ConstraintHandler.

#include <memory>
#include <optional>
#include <vector>

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/dofs/constraints/hanging_rows.hpp"
#include "cementite/fem/dofs/multi_point/constraint_rows.hpp"

namespace cementite::detail {

class LoadHistory;
class DistributedCondensation;
struct PrescribedDofs;

/// A vector's local entries and those fetched from other parts, indexed by the dof numbers that
/// ConstraintView::ties returns.
template <class T>
struct FetchedValues {
  const T* own;
  const T* remote;
  Index n_local;

  CEMENTITE_INLINE T operator[](Index dof) const {
    return dof < n_local ? own[dof] : remote[dof - n_local];
  }
};

/// The owned dependent dofs and, in CSR, the terms of their g, for kernels. A term is a prescribed
/// master, numbered as in FetchedValues, or a constant.
struct DependentDofs {
  Index count = 0;
  const Index* dofs = nullptr;
  const Index* offsets = nullptr;  ///< [dependent dof + 1]
  const AffineTerm* sources = nullptr;
  Index first_constant = 0;  ///< the number of the term that stands for constant 0
};

/// The multi-point constraints after elimination, so that no master is itself dependent.
/// A part holds the constraints on its owned dofs on the host, and the rows and columns of C for
/// those dofs on the device. The constraints never change: adding to a handler creates a new
/// object.
class ResolvedConstraints {
 public:
  /// `rows` are those of the dofs that `map` owns, and `constants` has the ranges of the parts'
  /// constants. Collective.
  ResolvedConstraints(const IndexMap& map, ConstraintRows rows, const OwnedRanges& constants);

  /// The constraints of the hanging nodes alone, built on the device. `prescribed` is [local dof],
  /// and is kept.
  ResolvedConstraints(const DofHandlerBase& dofs, const DeviceArray<std::uint8_t>& prescribed);

  [[nodiscard]] bool only_hanging() const { return hanging_of_.has_value(); }

  /// The constraints on the owned dofs. Collective, since those of hanging nodes alone come to the
  /// host only when they are first needed.
  [[nodiscard]] const ConstraintRows& rows() const;

  /// Returns the constraints on the owned dofs and on the ghosts of `map`. Collective.
  [[nodiscard]] std::shared_ptr<const ConstraintRows> rows_with_ghosts(const IndexMap& map) const;

  /// The dependent dofs of all parts that have too many masters for a sparse matrix; see
  /// DenseConstraints.
  [[nodiscard]] const std::vector<Index>& dense() const { return dense_; }

  /// The constraints that are condensed into a matrix's entries. They equal these constraints,
  /// except that the dofs of dense() have no masters.
  [[nodiscard]] const ResolvedConstraints& sparse() const { return sparse_ ? *sparse_ : *this; }

  /// The device arrays behind ConstraintView::ties.
  [[nodiscard]] const Index* offsets() const { return arrays_.offsets.data(); }
  [[nodiscard]] const AffineTerm* terms() const { return arrays_.terms.data(); }

  [[nodiscard]] DependentDofs dependent() const {
    return {static_cast<Index>(arrays_.dofs.size()), arrays_.dofs.data(),
            arrays_.source_offsets.data(), arrays_.sources.data(), n_local_ + remote_->n_ghosts()};
  }

  /// Fetches the entries of `values` that this part's constraints read from other parts. The result
  /// is valid until the next call. Collective.
  template <class T>
  [[nodiscard]] FetchedValues<T> fetch(const T* values) const {
    T* remote = reinterpret_cast<T*>(remote_values_.data());
    remote_->begin_update(values, sizeof(T));
    remote_->end_update(values, remote, sizeof(T));
    return {values, remote, n_local_};
  }

  /// The owned dofs, with the entries that `fetch` brings as their ghosts.
  [[nodiscard]] const IndexMap& remote_map() const { return *remote_; }

  /// Flags the owned dependent dofs, and computes their g from the parts' `constants` and from the
  /// g of the prescribed dofs, which `values` must already hold. Collective.
  void write(const std::vector<double>& constants, double* values, std::uint8_t* flags) const;

  /// Returns the condensation terms for a pattern. Those of the latest pattern are cached.
  const DistributedCondensation& distributed_condensation(
      const std::shared_ptr<const SparsityPattern>& pattern) const;

 private:
  void upload(const IndexMap& map);
  void separate_dense_constraints(const IndexMap& map, const OwnedRanges& constants);
  [[nodiscard]] Index local(Index term) const;

  // A map whose ghosts are the remote masters and dependent dofs of the owned dofs. Declared first,
  // to keep Kokkos alive for the arrays.
  std::unique_ptr<const IndexMap> remote_;
  Index n_local_;
  mutable std::shared_ptr<const ConstraintRows> rows_;
  std::optional<OwnerLookup> constants_;  // those that the rows name
  DeviceArray<double> remote_values_;
  std::vector<Index> dense_;
  std::unique_ptr<const ResolvedConstraints> sparse_;
  ConstraintArrays arrays_;

  // What `rows_` is made from, if only hanging dofs are dependent.
  std::optional<DofHandlerBase> hanging_of_;
  DeviceArray<std::uint8_t> prescribed_;

  mutable std::weak_ptr<const SparsityPattern> condensation_pattern_;
  mutable std::shared_ptr<const DistributedCondensation> condensation_;
};

/// Gives the library access to the private state of handlers and constrained operators.
struct ConstraintAccess {
  /// Returns the handler's multi-point constraints, or null if no dof is dependent. The handler
  /// must outlive the result. Collective.
  static std::shared_ptr<const ResolvedConstraints> resolved(const ConstraintHandler& constraints);

  /// A counter that grows whenever constraints are added. Collective.
  static GlobalIndex revision(const ConstraintHandler& constraints);

  template <class T>
  static const auto& applied(const ConstrainedOperator<T>& constrained) {
    return constrained.applied_;
  }

  /// The number of multi-point constraints, equations and constants that this part stores.
  /// Collective.
  static std::size_t n_stored(const ConstraintHandler& constraints);

  /// The handler's Dirichlet conditions, in the order of addition.
  static const std::vector<PrescribedDofs>& dirichlet(const ConstraintHandler& constraints);

  static bool takes_time(const Dirichlet& condition) { return condition.value_.takes_time; }

  /// Gives one of those conditions the values [node][component], and keeps the table. Collective.
  static void set_table(const ConstraintHandler& constraints, std::size_t condition,
                        const DeviceArray<double>& table);

  /// The loads that the handler has constrained. The address also identifies the handler.
  static LoadHistory& history(const ConstraintHandler& constraints);
};

/// A handler's current constraints, as the condensation kernels take them. The arrays of `view` are
/// still the handler's, so g follows ConstraintHandler::update.
struct ConstraintSnapshot {
  explicit ConstraintSnapshot(const ConstraintHandler& constraints)
      : resolved(ConstraintAccess::resolved(constraints)), view(constraints.view()) {}

  /// Makes `values` readable at the dofs that `view.ties` returns. Collective.
  template <class T>
  [[nodiscard]] FetchedValues<T> fetch(const T* values) const {
    return resolved ? resolved->fetch(values) : FetchedValues<T>{values, nullptr, 0};
  }

  std::shared_ptr<const ResolvedConstraints> resolved;
  ConstraintView view;
};

}  // namespace cementite::detail
