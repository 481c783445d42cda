// Storage, reductions and axpby of Vector.

#include "cementite/fem/linalg/vector.hpp"

#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/operator.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"

namespace cementite {
namespace {

template <class T>
detail::ViewedArray<T, IndexMap> zero_vector(std::shared_ptr<const IndexMap> map) {
  if (!map) throw InputError("a vector needs an index map; make it with allocate_vector");
  const ExecutionSpace& space = map->context().space();
  const auto values =
      detail::allocate_filled<T>(space, "Cementite::Vector::values", map->n_local());
  return {detail::Owner::vector, std::move(map), space, values};
}

template <class T>
DeviceArray<T> owned(const Vector<T>& x) {
  return Kokkos::subview(x.values(), std::pair<Index, Index>(0, x.size()));
}

// Returns the largest entry of sign * x, or NaN if x has a NaN.
template <class T>
double extreme(const Vector<T>& x, double sign) {
  const auto v = x.view();
  const double most = detail::max_over(
      *x.map(), "Cementite::Vector::extreme", KOKKOS_LAMBDA(Index i) { return sign * v[i]; });
  if (std::isfinite(most)) return most;
  const GlobalIndex nan = detail::first_where(
      *x.map(), "Cementite::Vector::find_nan",
      KOKKOS_LAMBDA(Index i) { return !(v[i] <= detail::infinity); });
  return nan < 0 ? most : std::numeric_limits<double>::quiet_NaN();
}

void require_entry(const IndexMap& map, GlobalIndex number) {
  if (number >= 0 && number < map.n_global()) return;
  throw InputError(detail::text("a vector of ", map.n_global(), " entries has no entry ", number));
}

// The host merges repeated numbers, so that each entry has one writer.
template <class T>
void write_entries(Vector<T>& x, const std::vector<Index>& numbers, const std::vector<T>& values,
                   bool add) {
  if (numbers.size() != values.size()) {
    throw InputError(detail::text(numbers.size(), " entries of a vector were given ", values.size(),
                                  " values; give one for each"));
  }
  const IndexMap& map = *x.map();
  std::map<Index, T> merged;
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    require_entry(map, numbers[k]);
    if (!map.owns(numbers[k])) continue;
    T& value = merged[static_cast<Index>(numbers[k] - map.first_owned())];
    value = add ? value + values[k] : values[k];
  }
  std::vector<Index> rows;
  std::vector<T> terms;
  for (const auto& [row, value] : merged) {
    rows.push_back(row);
    terms.push_back(value);
  }
  const ExecutionSpace& space = x.context().space();
  const char* label = "Cementite::Vector::write";
  const auto at = detail::to_device(space, label, rows);
  const auto given = detail::to_device(space, label, terms);
  const bool lifted = detail::is_lifted_here(x);
  T* to = x.view().data;
  detail::for_each(
      space, label, std::ssize(rows),
      KOKKOS_LAMBDA(Index k) { to[at(k)] = add ? to[at(k)] + given(k) : given(k); });
  if (lifted) detail::mark_lifted(x);
}

}  // namespace

void detail::require_same_map(const std::shared_ptr<const IndexMap>& a,
                              const std::shared_ptr<const IndexMap>& b, const char* what) {
  if (!a || !b) throw InputError(text("one of ", what, " has been moved from and holds nothing"));
  if (a != b) {
    throw InputError(text(what, " have different index maps (of ", a->n_global(), " and ",
                          b->n_global(), " entries); make both from the same DofHandler"));
  }
}

template <class T>
Vector<T>::Vector(std::shared_ptr<const IndexMap> map) : values_(zero_vector<T>(std::move(map))) {}

template <class T>
Vector<T>::Vector(std::shared_ptr<const IndexMap> map, std::span<const T> values)
    : Vector(std::move(map)) {
  if (std::cmp_not_equal(values.size(), size())) {
    throw InputError(detail::text("a vector of ", size(), " entries was given ", values.size(),
                                  " values; give one for each owned entry"));
  }
  detail::copy_array(context().space(), owned(*this),
                     detail::HostSpan<const T>(values.data(), values.size()));
  context().fence();  // the caller may free `values` on return
}

template <class T>
std::vector<T> Vector<T>::to_host() const {
  return detail::to_host(context().space(), owned(*this));
}

template <class T>
T Vector<T>::at(GlobalIndex number) const {
  require_entry(*map(), number);
  const double own = map()->owns(number)
                         ? detail::read(context().space(), values(), number - map()->first_owned())
                         : 0;
  return static_cast<T>(map()->communicator().sum(own));
}

template <class T>
void Vector<T>::set(const std::vector<Index>& numbers, const std::vector<T>& values) {
  write_entries(*this, numbers, values, false);
}

template <class T>
void Vector<T>::add(const std::vector<Index>& numbers, const std::vector<T>& values) {
  write_entries(*this, numbers, values, true);
}

template <class T>
void Vector<T>::fill(T value) {
  origin_ = {};
  detail::fill(context().space(), values(), value);
}

template <class T>
double dot(const Vector<T>& x, const Vector<T>& y) {
  detail::require_same_map(x.map(), y.map(), "the vectors of a dot product");
  const auto a = x.view();
  const auto b = y.view();
  return detail::sums_over<1>(
      *x.map(), "Cementite::Vector::dot",
      KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += double{a[i]} * b[i]; })[0];
}

template <class T>
double norm(const Vector<T>& x) {
  const double squares = dot(x, x);
  if (std::isnan(squares) || (squares > 1e-280 && squares < 1e280)) return std::sqrt(squares);
  // The sum of squares may have overflowed or underflowed, so rescale by the largest magnitude.
  const double scale = detail::max(maximum(x), -minimum(x));
  if (scale <= 0 || !std::isfinite(scale)) return std::sqrt(squares);
  const auto a = x.view();
  const auto scaled = detail::sums_over<1>(
      *x.map(), "Cementite::Vector::norm",
      KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += (a[i] / scale) * (a[i] / scale); });
  return scale * std::sqrt(scaled[0]);
}

template <class T>
double sum(const Vector<T>& x) {
  const auto a = x.view();
  return detail::sums_over<1>(
      *x.map(), "Cementite::Vector::sum",
      KOKKOS_LAMBDA(Index i, double* sums) { sums[0] += a[i]; })[0];
}

template <class T>
double minimum(const Vector<T>& x) {
  return -extreme(x, -1);
}

template <class T>
double maximum(const Vector<T>& x) {
  return extreme(x, 1);
}

template <class T>
void axpby(double a, const Vector<T>& x, double b, Vector<T>& y) {
  detail::require_same_map(x.map(), y.map(), "the vectors of axpby");
  const detail::Origin& of_x = detail::VectorAccess::origin(x);
  detail::Origin& of_y = detail::VectorAccess::origin(y);
  const detail::Origin origin{.product = of_x.product || (b != 0 && of_y.product),
                              .correction = of_x.correction && (b == 0 || of_y.correction),
                              .residual = of_x.residual && (b == 0 || of_y.residual)};
  const bool lifted = !origin.product && ((a != 0 && detail::is_lifted_here(x)) ||
                                          (b != 0 && detail::is_lifted_here(y)));
  const auto from = x.view();
  const auto to = y.view();
  detail::for_each(
      x.context().space(), "Cementite::Vector::axpby", x.size(), KOKKOS_LAMBDA(Index i) {
        to[i] = static_cast<T>(b == 0 ? a * from[i] : a * from[i] + b * to[i]);
      });
  of_y = origin;
  if (lifted) detail::mark_lifted(y);
}

#define CEMENTITE_INSTANTIATE(T)                           \
  template class Vector<T>;                                \
  template double dot(const Vector<T>&, const Vector<T>&); \
  template double norm(const Vector<T>&);                  \
  template double sum(const Vector<T>&);                   \
  template double minimum(const Vector<T>&);               \
  template double maximum(const Vector<T>&);               \
  template void axpby(double, const Vector<T>&, double, Vector<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE

template <class To, class From>
Vector<To> precision_cast(const Vector<From>& x) {
  Vector<To> result(x.map());
  const From* from = x.values().data();
  To* to = result.view().data;
  detail::for_each(
      x.context().space(), "Cementite::precision_cast", x.size(),
      KOKKOS_LAMBDA(Index i) { to[i] = static_cast<To>(from[i]); });
  return result;
}

template Vector<float> precision_cast<float>(const Vector<float>&);
template Vector<float> precision_cast<float>(const Vector<double>&);
template Vector<double> precision_cast<double>(const Vector<float>&);
template Vector<double> precision_cast<double>(const Vector<double>&);

}  // namespace cementite
