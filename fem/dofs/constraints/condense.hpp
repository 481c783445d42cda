#pragma once

// The kernels that impose the constraints u = C u + g on matrices and vectors.

#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"

namespace cementite::detail {

/// Returns the mean of |A_ii|, or 1 if that mean is 0. Constrained rows get this value on the
/// diagonal, so that they do not worsen the condition number.
template <class T>
T mean_diagonal(const LinearOperator<T>& A);

/// Computes y = C x, plus g if `with_values` is set. x and y may be the same vector.
template <class T>
void distribute(const ConstraintSnapshot& snapshot, const Vector<T>& x, Vector<T>& y,
                bool with_values);

/// Adds the entry of each dependent dof to those of its masters, multiplied by the weight, or by
/// the squared weight if `squares` is set, as for a diagonal. Then sets each constrained entry i to
/// m * source[i], or to m if `source` is null.
template <class T, class Source>
void condense(const ConstraintSnapshot& snapshot, Vector<T>& f, bool squares, double m,
              const Source* source);

/// Replaces f by C^T f, which is 0 on the constrained dofs.
template <class T>
void condense(const ConstraintSnapshot& snapshot, Vector<T>& f) {
  condense<T, double>(snapshot, f, false, 0, nullptr);
}

/// Replaces K by C^T K C, with m on the diagonal of the constrained rows, and subtracts K g from
/// `load` unless that is null. Returns the dense constraints, which the entries of K leave out.
/// Throws an InputError, with K unchanged, if the pattern lacks an entry.
template <class T>
DenseConstraints<T> constrain_matrix(const ConstraintSnapshot& snapshot, CsrMatrix<T>& K, T m,
                                     T* load);

/// The entries of a matrix that lie in constrained columns, in CSR.
template <class T>
struct ConstrainedColumns {
  DeviceArray<Index> offsets = {};  ///< [row + 1]; empty if the columns were not saved
  DeviceArray<Index> columns = {};
  DeviceArray<T> values = {};
};

/// Saves the constrained columns of K. Call this before constrain_matrix zeroes them.
template <class T>
ConstrainedColumns<T> copy_columns(const ConstraintSnapshot& snapshot, const CsrMatrix<T>& K);

/// Lifts the prescribed values into the load: f -= K g.
template <class T>
void lift(const ConstraintSnapshot& snapshot, const ConstrainedColumns<T>& data, Vector<T>& f);

}  // namespace cementite::detail
