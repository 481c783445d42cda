#pragma once

// Preconditioners for problems with several fields, including saddle-point problems.

#include <memory>
#include <string>
#include <vector>

#include "cementite/fem/solvers/amg_options.hpp"
#include "cementite/fem/solvers/preconditioner.hpp"

namespace cementite {

/// How a BlockPreconditioner combines its blocks.
enum class BlockForm {
  diagonal,    ///< each by itself, which is symmetric positive definite and suits MINRES
  triangular,  ///< by back substitution, which takes about half the iterations with GMRES
};

/// One diagonal block of a BlockPreconditioner.
template <class T = double>
struct FieldBlock {
  std::string field;

  /// Approximates the inverse of the field's block of K, or of its Schur complement once the
  /// earlier fields are eliminated. Give it a positive sign, even if that block is negative. It
  /// gets vectors of all fields in which the others are zero, and only this field of its result is
  /// used. If it is null, the library chooses.
  std::shared_ptr<Preconditioner<T>> inverse = nullptr;
};

/// Has one diagonal block for each field.
///
/// A pressure, which is a scalar field that constrains the divergence of a vector field, gets an
/// approximation of its Schur complement that accounts for viscosity, inertia, convection and
/// storage. Any other field gets one AMG cycle on its own block of K if its diagonal is positive,
/// and otherwise the diagonal of its Schur complement.
template <class T = double>
class BlockPreconditioner final : public Preconditioner<T> {
 public:
  /// Makes the diagonal form. Throws an InputError unless K is a CsrMatrix. If K has no dof
  /// handler, the rows with a positive diagonal entry form the AMG block.
  explicit BlockPreconditioner(const LinearOperator<T>& K, const AmgOptions& options = {});

  /// `blocks` are the fields in the order of their elimination. If it is empty, the library chooses
  /// the order and the inverses. Otherwise it names each field once, or an InputError is thrown.
  BlockPreconditioner(const LinearOperator<T>& K, BlockForm form,
                      std::vector<FieldBlock<T>> blocks = {}, const AmgOptions& options = {});

  void apply(const Vector<T>& r, Vector<T>& z) const override;

  /// Also calls `update(K)` on the inverses that you have given.
  void update(const LinearOperator<T>& K) override;
  [[nodiscard]] std::string description() const override;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// One AMG cycle on a single field's diagonal block of a matrix A, which need not be K. It reads
/// only that field of r, and sets the other fields of z to zero.
template <class T = double>
class FieldAmg final : public Preconditioner<T> {
 public:
  /// Refers to A, which must outlive it. Throws an InputError unless A is a CsrMatrix of a dof
  /// handler that has the field, and the field's diagonal entries are positive.
  FieldAmg(const LinearOperator<T>& A, const std::string& field, const AmgOptions& options = {});
  FieldAmg(const LinearOperator<T>&&, const std::string&, const AmgOptions& = {}) = delete;

  void apply(const Vector<T>& r, Vector<T>& z) const override;

  /// Repeats the set-up with the present values of A. The argument is not used.
  void update(const LinearOperator<T>& /*K*/) override;
  [[nodiscard]] std::string description() const override;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace cementite
