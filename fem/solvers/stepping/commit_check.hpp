#pragma once

// Finds point data that the callback of a load step has not committed.

#include "cementite/fem/solvers/stepping/newton_iteration.hpp"

namespace cementite::detail {

/// Point data may also hold mere results, which need no commit. So the check refuses them only if
/// a commit would have changed the residual. All calls are collective.
template <class T>
class CommitCheck {
 public:
  /// Notes the committed values of the last assembly's point data, before the callback.
  explicit CommitCheck(NewtonIteration<T>& newton);

  /// After the callback, throws an InputError if history is about to be lost. `before` is the state
  /// from which the step started.
  void require_commit(const Iterate<T>& before);

 private:
  NewtonIteration<T>* newton_;
  std::vector<HeldLease> data_;
  std::vector<GlobalIndex> checksums_;
};

}  // namespace cementite::detail
