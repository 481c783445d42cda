#pragma once

#include <memory>

#include "cementite/fem/solvers/amg_options.hpp"
#include "cementite/fem/solvers/preconditioner.hpp"

namespace cementite {

/// For a CsrMatrix of several fields, saddle points included: a block for each field, and
/// symmetric positive definite, so that it suits MINRES.
///
/// A field whose diagonal is positive gets a cycle of AMG on its own block. Any other, such as a
/// pressure, gets the diagonal of its Schur complement, with the others' blocks taken as diagonal.
template <class T = double>
class BlockPreconditioner final : public Preconditioner<T> {
 public:
  explicit BlockPreconditioner(const LinearOperator<T>& K, const AmgOptions& options = {});

  void apply(const Vector<T>& r, Vector<T>& z) const override;
  void update(const LinearOperator<T>& K) override;
  [[nodiscard]] std::string description() const override;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace cementite
