#pragma once

// The kernels that put constraints u = C u + g into matrices and vectors.

#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"

namespace cementite::detail {

/// What constrained rows get on the diagonal: a value of the others' size spares the conditioning.
template <class T>
T mean_diagonal(const LinearOperator<T>& A);

/// y = C x, and g on top if `with_values`. The two may be one vector.
template <class T>
void distribute(const Rules& rules, const Vector<T>& x, Vector<T>& y, bool with_values);

/// Adds each follower's entry to its masters', times its weight or the square of that. Then sets
/// each constrained entry to m times that of `source`, or to m if there is none.
template <class T, class Source>
void condense(const Rules& rules, Vector<T>& f, bool squares, double m, const Source* source);

/// f = C^T f
template <class T>
void condense(const Rules& rules, Vector<T>& f) {
  condense<T, double>(rules, f, false, 0, nullptr);
}

/// Makes K what `apply` does, with m on the diagonal. Subtracts K g from `load` unless that is
/// null. Returns what K does not store.
template <class T>
DenseConstraints<T> constrain_matrix(const Rules& rules, CsrMatrix<T>& K, T m, T* load);

/// A matrix's constrained columns, by rows.
template <class T>
struct ConstrainedColumns {
  DeviceArray<Index> offsets = {};  ///< [row + 1]; empty if they were not kept
  DeviceArray<Index> columns = {};
  DeviceArray<T> values = {};
};

template <class T>
ConstrainedColumns<T> copy_columns(const Rules& rules, const CsrMatrix<T>& K);

/// f -= K g
template <class T>
void lift(const Rules& rules, const ConstrainedColumns<T>& data, Vector<T>& f);

}  // namespace cementite::detail
