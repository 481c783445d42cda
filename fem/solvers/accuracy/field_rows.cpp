// Labels each row with its field, and reduces vectors over the rows of each field.

#include "cementite/fem/solvers/accuracy/field_rows.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/detail/noise.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/field_nodes.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"

namespace cementite::detail {
namespace {

constexpr int max_labelled_fields = 64;  // any further fields are merged into the last

// Returns whether the field is a scalar or a spatial vector, whose components share one unit.
bool is_one_quantity(const DofHandlerBase& dofs, const FieldInfo& field) {
  return field.n_components == 1 || field.n_components == dofs.grid().dimension();
}

void number_field(const DofHandlerBase& dofs, const FieldInfo& field, int first,
                  std::uint8_t* numbers) {
  const DeviceArray<Index> nodes = FieldNodes(dofs, field.name, "the rows of").in_cells(nullptr);
  const Index* first_dofs = numbering(dofs).first_dofs.data();
  const int n = field.n_components;
  const int stride = is_one_quantity(dofs, field) ? 0 : 1;
  const int last = max_labelled_fields - 1;
  for_each(
      dofs.context().space(), "Cementite::FieldRows::number",
      static_cast<GlobalIndex>(nodes.size()), KOKKOS_LAMBDA(GlobalIndex k) {
        for (int c = 0; c < n; ++c) {
          const int number = first + stride * c;
          numbers[first_dofs[nodes(k)] + c] =
              static_cast<std::uint8_t>(number < last ? number : last);
        }
      });
}

void leave_out(const IndexMap& map, const std::uint8_t* prescribed, std::uint8_t* numbers) {
  for_each(
      map.context().space(), "Cementite::FieldRows::leave_out", map.n_owned(),
      KOKKOS_LAMBDA(Index i) {
        if (prescribed[i] != 0) numbers[i] = FieldRows::none;
      });
}

// Returns the maximum of sign * x over field k, or -infinity if the field has no rows.
template <class T>
double highest(const Vector<T>& x, const std::uint8_t* numbers, int k, double sign) {
  const auto v = x.view();
  return max_over(
      *x.map(), "Cementite::FieldRows::extent",
      KOKKOS_LAMBDA(Index i) { return numbers[i] == k ? sign * v[i] : -infinity; });
}

// Averages field k's entries above `least`. Unlike an arithmetic mean, the result is not dominated
// by a few penalty rows.
template <class T>
double geometric_mean(const Vector<T>& x, const std::uint8_t* numbers, int k, double least) {
  const auto v = x.view();
  const auto [logs, count] = sums_over<2>(
      *x.map(), "Cementite::FieldRows::mean", KOKKOS_LAMBDA(Index i, double* sums) {
        if (numbers[i] != k || !(v[i] > least)) return;
        sums[0] += ::log(double{v[i]});
        sums[1] += 1;
      });
  return count > 0 ? std::exp(logs / count) : 0;
}

}  // namespace

int FieldRows::count_in(const std::shared_ptr<const IndexMap>& map) {
  const auto dofs = DofHandlerAccess::handler_of(map);
  if (!dofs) return 1;
  int count = 0;
  for (const FieldInfo& field : dofs->fields()) {
    count += is_one_quantity(*dofs, field) ? 1 : field.n_components;
  }
  return std::min(count, max_labelled_fields);
}

FieldRows::FieldRows(const std::shared_ptr<const IndexMap>& map, const std::uint8_t* prescribed)
    : map_(map),
      numbers_(allocate_filled<std::uint8_t>(map->context().space(),
                                             "Cementite::FieldRows::numbers", map->n_owned())) {
  const int total = count_in(map);
  if (const auto dofs = DofHandlerAccess::handler_of(map)) {
    for (const FieldInfo& field : dofs->fields()) {
      if (total > 1) number_field(*dofs, field, count(), numbers_.data());
      const std::string name = text("field '", field.name, "'");
      if (is_one_quantity(*dofs, field)) {
        fields_.push_back({name, field.n_components > 1 || is_piola(field)});
        continue;
      }
      for (int c = 0; c < field.n_components; ++c) {
        fields_.push_back({text("component ", c, " of ", name), false});
      }
    }
  }
  fields_.resize(total, {"u", false});
  if (prescribed != nullptr) leave_out(*map, prescribed, numbers_.data());
}

template <class T>
Extents FieldRows::extents(const Vector<T>& x) const {
  Extents result(count());
  for (int k = 0; k < count(); ++k) {
    const double high = highest(x, numbers(), k, 1);
    const double low = -highest(x, numbers(), k, -1);
    if (low > high) continue;
    const double magnitude = std::max(high, -low);
    result[k] = {magnitude, is_vector(k) ? magnitude : high - low};
  }
  return result;
}

template <class T>
std::vector<double> FieldRows::norms(const Vector<T>& x) const {
  const auto v = x.view();
  const std::uint8_t* field = numbers();
  const Extents sizes = extents(x);
  std::vector<double> result(count());
  for (int k = 0; k < count(); ++k) {
    const double unit = result[k] = sizes[k].magnitude;
    if (unit == 0 || !std::isfinite(unit)) continue;
    result[k] *= std::sqrt(sums_over<1>(
        *map_, "Cementite::FieldRows::norm", KOKKOS_LAMBDA(Index i, double* sums) {
          if (field[i] == k) sums[0] += v[i] / unit * (v[i] / unit);
        })[0]);
  }
  return result;
}

template <class T>
double FieldRows::contrast(const Vector<T>& x) const {
  const auto v = x.view();
  const std::uint8_t* field = numbers();
  const char* label = "Cementite::FieldRows::contrast";
  double most = 1;
  for (int k = 0; k < count(); ++k) {
    const double high = max_over(
        *map_, label, KOKKOS_LAMBDA(Index i) { return field[i] == k ? abs<double>(v[i]) : 0; });
    const double low = -max_over(
        *map_, label, KOKKOS_LAMBDA(Index i) {
          return field[i] == k && v[i] != 0 ? -abs<double>(v[i]) : -infinity;
        });
    most = std::max(most, high / low);
  }
  return most;
}

template <class T>
void FieldRows::scale(const std::vector<double>& factors, Vector<T>& x) const {
  Kokkos::Array<double, max_labelled_fields> table{};
  std::ranges::copy(factors, table.data());
  const auto v = x.view();
  const std::uint8_t* field = numbers();
  for_each(
      x.context().space(), "Cementite::FieldRows::scale", x.size(), KOKKOS_LAMBDA(Index i) {
        v[i] = field[i] == FieldRows::none ? T{0} : static_cast<T>(table[field[i]] * v[i]);
      });
}

template <class T>
DenseMatrix FieldRows::block_sizes(const LinearOperator<T>& K) const {
  DenseMatrix blocks(count(), count());
  Vector<T> x(map_), terms(map_);
  for (int l = 0; l < count(); ++l) {
    std::vector<double> one(count());
    one[l] = 1;
    fill(one, x);
    estimate_term_sizes(K, x, terms);
    for (int k = 0; k < count(); ++k) {
      // Many rows of an off-diagonal block hold only the rounding errors of integrals that vanish.
      const double noise_level =
          k == l ? 0 : 1000 * std::numeric_limits<T>::epsilon() * highest(terms, numbers(), k, 1);
      blocks(k, l) = geometric_mean(terms, numbers(), k, std::max(noise_level, 0.0));
    }
  }
  return blocks;
}

template <class T>
void estimate_term_sizes(const LinearOperator<T>& K, Vector<T>& x, Vector<T>& terms) {
  const ExecutionSpace& space = x.context().space();
  const auto v = x.view(), t = terms.view();
  const GlobalIndex first = x.map()->first_owned();
  for_each(
      space, "Cementite::solve::scramble", x.size(), KOKKOS_LAMBDA(Index i) {
        const double factor = noise(static_cast<std::uint64_t>(first + i));
        v[i] = static_cast<T>(v[i] * (factor + (factor < 0 ? -0.5 : 0.5)));
      });
  K.apply(x, terms);
  for_each(
      space, "Cementite::solve::size_terms", x.size(),
      KOKKOS_LAMBDA(Index i) { t[i] = abs(t[i]); });
}

double coupled_magnitude(int k, const Extents& sizes, const DenseMatrix& blocks) {
  double most = 0;
  for (int l = 0; l < blocks.rows(); ++l) {
    if (l == k) continue;
    double ratio = infinity;  // |u_k| / |u_l| at which their terms match, in the rows of k or l
    if (blocks(k, l) > 0 && blocks(k, k) > 0) ratio = blocks(k, l) / blocks(k, k);
    if (blocks(l, k) > 0 && blocks(l, l) > 0) ratio = std::min(ratio, blocks(l, l) / blocks(l, k));
    if (std::isfinite(ratio)) most = std::max(most, ratio * sizes[l].magnitude);
  }
  return most;
}

template <class T>
Extents with_floors(Extents sizes, const DenseMatrix& blocks) {
  const double fraction = std::is_same_v<T, float> ? 1e-2 : 1e-5;
  const Extents own = sizes;
  for (int k = 0; k < std::ssize(sizes); ++k) {
    const double least = fraction * std::max(own[k].magnitude, coupled_magnitude(k, own, blocks));
    sizes[k] = {std::max(own[k].magnitude, least), std::max(own[k].range, least)};
  }
  return sizes;
}

double relative(const Extent& error, const Extent& size) {
  if (error.magnitude == 0) return 0;
  if (!std::isfinite(error.magnitude) || size.magnitude == 0) return infinity;
  return std::max(error.magnitude / size.magnitude,
                  std::min(error.magnitude, error.range) / size.range);
}

FieldError worst_field(const Extents& errors, const Extents& sizes) {
  FieldError worst;
  for (int k = 0; k < std::ssize(sizes); ++k) {
    const double error = relative(errors[k], sizes[k]);
    if (error > worst.error) worst = {error, k};
  }
  return worst;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CEMENTITE_INSTANTIATE(T)                                                       \
  template Extents FieldRows::extents(const Vector<T>&) const;                         \
  template std::vector<double> FieldRows::norms(const Vector<T>&) const;               \
  template double FieldRows::contrast(const Vector<T>&) const;                         \
  template void FieldRows::scale(const std::vector<double>&, Vector<T>&) const;        \
  template DenseMatrix FieldRows::block_sizes(const LinearOperator<T>&) const;         \
  template void estimate_term_sizes(const LinearOperator<T>&, Vector<T>&, Vector<T>&); \
  template Extents with_floors<T>(Extents, const DenseMatrix&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cementite::detail
