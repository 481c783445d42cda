#pragma once

// What the rest of the library knows of a constraint handler.

#include <memory>
#include <vector>

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/dofs/constraints/elimination.hpp"

namespace cementite::detail {

class LoadHistory;
class DistributedCondensation;

/// A node that a tie names.
struct TiedNode {
  Index first_dof;
  int size;
  int first_component;  ///< counted through all fields
};

/// The entries of a vector by the numbers in ConstraintView::ties.
template <class T>
struct TiedValues {
  const T* own;
  const T* remote;
  Index n_local;

  CEMENTITE_INLINE T operator[](Index dof) const {
    return dof < n_local ? own[dof] : remote[dof - n_local];
  }
};

/// Affine and periodic constraints, solved. It never changes: adding to a handler makes another.
class ResolvedConstraints {
 public:
  /// All parts make it together, from the same arguments.
  ResolvedConstraints(const DofHandlerBase& handler, std::vector<Tie> solved,
                      std::vector<bool> prescribed);

  /// The ties of all parts, in global numbers.
  [[nodiscard]] const std::vector<Tie>& list() const { return list_; }

  /// The dofs that have too many masters for a sparse matrix; see DenseConstraints.
  [[nodiscard]] const std::vector<Index>& dense() const { return dense_; }

  /// The ties that a matrix's entries take in: here those dofs have no masters.
  [[nodiscard]] const ResolvedConstraints& sparse() const { return sparse_ ? *sparse_ : *this; }

  /// Null unless the dof is tied.
  [[nodiscard]] const Tie* find(Index dof) const;

  [[nodiscard]] bool is_constant(Index term) const { return term >= std::ssize(prescribed_); }

  /// For a term, or a dof that is not tied.
  [[nodiscard]] bool is_free(Index dof) const { return !is_constant(dof) && !prescribed_[dof]; }

  /// Ascending.
  [[nodiscard]] const std::vector<TiedNode>& nodes() const { return nodes_; }
  [[nodiscard]] Index node_of(Index dof) const;

  /// As in ConstraintView.
  [[nodiscard]] const Index* offsets() const { return offsets_.data(); }
  [[nodiscard]] const AffineTerm* terms() const { return terms_.data(); }

  /// Brings what this part's ties read of other parts' entries. It lasts until the next call.
  template <class T>
  [[nodiscard]] TiedValues<T> fetch(const T* values) const {
    T* remote = reinterpret_cast<T*>(remote_values_.data());
    remote_->begin_update(values, sizeof(T));
    remote_->end_update(values, remote, sizeof(T));
    return {values, remote, n_local_};
  }

  /// Flags the owned dofs that are tied, and works out their g from that of the prescribed ones.
  void write(const std::vector<double>& constants, double* values, std::uint8_t* flags) const;

  /// Kept for the pattern that was last asked for.
  const DistributedCondensation& gains(const std::shared_ptr<const SparsityPattern>& pattern) const;

 private:
  void find_nodes(const DofHandlerBase& handler);
  void find_remote_dofs(const IndexMap& map);
  void upload();
  void set_dense_ties_apart(const DofHandlerBase& handler);
  [[nodiscard]] Index local(Index term) const;

  std::unique_ptr<const IndexMap> remote_;  // first: it keeps Kokkos alive for the arrays
  Index n_local_;
  std::vector<Tie> list_;
  std::vector<bool> prescribed_;
  std::vector<TiedNode> nodes_;
  DeviceArray<double> remote_values_;
  std::vector<Index> dense_;
  std::unique_ptr<const ResolvedConstraints> sparse_;

  DeviceArray<Index> offsets_;  // [dof + 1], into `terms_`
  DeviceArray<AffineTerm> terms_;

  // What each tied dof is when the free ones are 0: terms of prescribed dofs and constants.
  DeviceArray<Index> dofs_;
  DeviceArray<Index> source_offsets_;  // [owned tie + 1]
  DeviceArray<AffineTerm> sources_;

  mutable std::weak_ptr<const SparsityPattern> gains_pattern_;
  mutable std::shared_ptr<const DistributedCondensation> gains_;
};

struct ConstraintAccess {
  /// Null if no dof is tied. The handler must outlive it.
  static std::shared_ptr<const ResolvedConstraints> ties(const ConstraintHandler& constraints);

  /// Counts what was added.
  static GlobalIndex revision(const ConstraintHandler& constraints);

  template <class T>
  static const auto& applied(const ConstrainedOperator<T>& constrained) {
    return constrained.applied_;
  }

  /// Its address tells handlers apart.
  static LoadHistory& history(const ConstraintHandler& constraints);
};

/// A handler's constraints as they are now.
struct Rules {
  explicit Rules(const ConstraintHandler& constraints)
      : ties(ConstraintAccess::ties(constraints)), view(constraints.view()) {}

  /// For reading `values` at the dofs that `view.ties` gives.
  template <class T>
  [[nodiscard]] TiedValues<T> fetch(const T* values) const {
    return ties ? ties->fetch(values) : TiedValues<T>{values, nullptr, 0};
  }

  std::shared_ptr<const ResolvedConstraints> ties;
  ConstraintView view;
};

}  // namespace cementite::detail
