// MultiVector, and the products of column ranges that products/columns.hpp declares.

#include "cementite/fem/linalg/multi_vector.hpp"

#include <utility>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/products/columns.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::subarray;
using detail::text;

DeviceArray<double> zeros(const std::shared_ptr<const IndexMap>& map, GlobalIndex columns) {
  if (!map || columns < 0)
    throw InputError("a multi-vector needs an index map, and 0 columns or more");
  return detail::allocate_filled<double>(map->context().space(), "Cementite::MultiVector::values",
                                         columns * map->n_owned());
}

}  // namespace

MultiVector::MultiVector(std::shared_ptr<const IndexMap> map, Index columns)
    : map_(std::move(map)), columns_(columns), values_(zeros(map_, columns)) {}

MultiVector::MultiVector(const MultiVector& other) : MultiVector(other.map_, other.columns_) {
  detail::copy_array(context().space(), values_,
                     subarray(other.values_, 0, GlobalIndex{columns_} * rows()));
}

// Moving a Kokkos view only copies it. The source's view is therefore cleared, or its array would
// outlive the map that keeps Kokkos alive.
MultiVector::MultiVector(MultiVector&& other) noexcept
    : map_(std::move(other.map_)),
      columns_(std::exchange(other.columns_, 0)),
      values_(std::exchange(other.values_, {})) {}

MultiVector& MultiVector::operator=(MultiVector other) {
  if (map_ && map_ == other.map_ && columns_ == other.columns_) {
    const GlobalIndex used = GlobalIndex{columns_} * rows();
    detail::copy_array(context().space(), subarray(values_, 0, used),
                       subarray(other.values_, 0, used));
    return *this;
  }
  std::swap(map_, other.map_);
  std::swap(columns_, other.columns_);
  std::swap(values_, other.values_);
  return *this;
}

DeviceArray<double> MultiVector::entries(Index j, const Vector<double>& x) const {
  detail::require_same_map(map_, x.map(), "a multi-vector and the vector for one of its columns");
  if (j < 0 || j >= columns_) throw InputError(text("there is no column ", j, " among ", columns_));
  return subarray(values_, GlobalIndex{j} * rows(), GlobalIndex{j + 1} * rows());
}

Vector<double> MultiVector::column(Index j) const {
  Vector<double> x(map_);
  get_column(j, x);
  return x;
}

void MultiVector::get_column(Index j, Vector<double>& x) const {
  const auto from = entries(j, x);
  detail::copy_array(context().space(), subarray(x.values(), 0, rows()), from);
  detail::VectorAccess::origin(x) = detail::Origin{};
}

void MultiVector::set_column(Index j, const Vector<double>& x) {
  const auto to = entries(j, x);
  detail::copy_array(context().space(), to, subarray(x.values(), 0, rows()));
}

void MultiVector::push_back(const Vector<double>& x) {
  detail::require_same_map(map_, x.map(), "a multi-vector and its new column");
  const GlobalIndex used = GlobalIndex{columns_} * rows();
  if (std::cmp_greater(used + rows(), values_.size())) {
    const auto wider = zeros(map_, columns_ + columns_ / 2 + 1);
    detail::copy_array(context().space(), subarray(wider, 0, used), subarray(values_, 0, used));
    values_ = wider;
  }
  set_column(columns_++, x);
}

DenseMatrix dot(const MultiVector& X, const MultiVector& Y) {
  detail::require_same_map(X.map(), Y.map(), "the two multi-vectors of a product");
  return detail::dot(detail::columns(X), detail::columns(Y));
}

DenseMatrix dot(const MultiVector& X, const Vector<double>& y) {
  detail::require_same_map(X.map(), y.map(), "the multi-vector and the vector of a product");
  return detail::dot(detail::columns(X), {y.map().get(), y.values().data(), 1});
}

MultiVector operator*(const MultiVector& X, const DenseMatrix& C) {
  MultiVector Y(X.map(), C.columns());
  detail::combine(1, detail::columns(X), C, 0, Y.data());
  return Y;
}

MultiVector operator*(const LinearOperator<double>& A, const MultiVector& X) {
  MultiVector Y(X.map(), X.columns());
  detail::apply_to_columns(A, X, 0, X.columns(), Y);
  return Y;
}

void detail::dot_into(const Columns& X, const Columns& Y, DenseMatrix& G, Index first,
                      FillMode fill) {
  const Index rows = X.map->n_owned();
  pgemm_ssbtr(X.count, Y.count, rows, MatrixOp::transpose, 1, X.data, rows, Y.data, rows, 0,
              G.data(), G.rows(), 0, first, fill, MatrixDistribution::mirror(X.map->communicator()),
              X.map->context().gemm_context());
}

DenseMatrix detail::dot(const Columns& X, const Columns& Y) {
  DenseMatrix G(X.count, Y.count);
  dot_into(X, Y, G, 0, FillMode::full);
  return G;
}

DenseMatrix detail::symmetric_dot(const Columns& X, const Columns& Y) {
  DenseMatrix G(X.count, Y.count);
  dot_into(X, Y, G, 0, FillMode::upper);
  mirror_upper_triangle(G);
  return G;
}

void detail::mirror_upper_triangle(DenseMatrix& G) {
  for (Index j = 0; j < G.columns(); ++j) {
    for (Index i = 0; i < j; ++i) G(j, i) = G(i, j);
  }
}

DenseMatrix detail::broadcast_matrix(const IndexMap& map, const DenseMatrix& A) {
  const Communicator& ranks = map.communicator();
  if (ranks.size() == 1) return A;
  const auto sizes = broadcast_from_root(ranks, std::vector{A.rows(), A.columns()});
  DenseMatrix first = ranks.rank() == 0 ? A : DenseMatrix(sizes[0], sizes[1]);
  const std::span entries(first.data(), std::size_t{1} * sizes[0] * sizes[1]);
  ranks.network()->broadcast(0, std::as_writable_bytes(entries));
  return first;
}

void detail::combine(double alpha, const Columns& X, const DenseMatrix& C, double beta, double* Y) {
  if (C.rows() != X.count) {
    throw InputError(
        text("cannot combine ", X.count, " columns with ", C.rows(), " coefficients each"));
  }
  const Index rows = X.map->n_owned();
  pgemm_sbs(rows, C.columns(), X.count, alpha, X.data, rows, C.data(), C.rows(), 0, 0,
            MatrixDistribution::mirror(X.map->communicator()), beta, Y, rows,
            X.map->context().gemm_context());
}

void detail::apply_to_columns(const LinearOperator<double>& A, const MultiVector& X, Index first,
                              Index count, MultiVector& Y) {
  Vector<double> x(A.map());
  Vector<double> y(A.map());
  for (Index j = first; j < first + count; ++j) {
    X.get_column(j, x);
    A.apply(x, y);
    Y.set_column(j, y);
  }
}

}  // namespace cementite
