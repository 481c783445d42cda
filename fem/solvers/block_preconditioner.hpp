#pragma once

// A block-diagonal preconditioner for problems with several fields, including saddle-point
// problems.

#include <memory>

#include "cementite/fem/solvers/amg_options.hpp"
#include "cementite/fem/solvers/preconditioner.hpp"

namespace cementite {

/// Has one diagonal block for each field, and is symmetric positive definite, so that it suits
/// MINRES.
///
/// A field whose diagonal is positive gets one AMG cycle on its own block of K. Any other field,
/// such as a pressure, gets the diagonal of its Schur complement, in which the positive fields'
/// blocks are approximated by their diagonals.
template <class T = double>
class BlockPreconditioner final : public Preconditioner<T> {
 public:
  /// Throws an InputError unless K is a CsrMatrix. If K has no dof handler, the rows with a
  /// positive diagonal entry form the AMG block.
  explicit BlockPreconditioner(const LinearOperator<T>& K, const AmgOptions& options = {});

  void apply(const Vector<T>& r, Vector<T>& z) const override;
  void update(const LinearOperator<T>& K) override;
  [[nodiscard]] std::string description() const override;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace cementite
