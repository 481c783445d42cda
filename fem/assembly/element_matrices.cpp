// Fills stored element matrices, multiplies by them, and copies them to the host.

#include "cementite/fem/assembly/element_matrices.hpp"

#include <algorithm>
#include <utility>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"

namespace cementite {
namespace detail {
namespace {

// Computes each item's Ke x or, if x is null, the diagonal of Ke, and gathers the results into y.
template <class T>
void apply_element_matrices(AssemblyPlan& plan, const StoredFormat& format,
                            StoredMatricesView<T> matrices, const T* x, T* y, bool overwrite) {
  const StoredLookup lookup = stored_lookup(plan, format);
  const ItemsView items = plan.items();
  const Index n_items = plan.n_items();
  const int n = lookup.n_dofs;
  T* products = element_vectors<T>(plan);
  for_each(
      plan.space(), "Cementite::ElementMatrices::apply", GlobalIndex{n_items} * n,
      KOKKOS_LAMBDA(GlobalIndex k) {
        const auto item = static_cast<Index>(k / n);
        const auto i = static_cast<int>(k % n);
        const Index* nodes = items.nodes + GlobalIndex{item} * lookup.n_nodes;
        T sum = x == nullptr ? matrices(item, lookup.entries[i * n + i]) : T(0);
        for (int j = 0; j < n && x != nullptr; ++j) {
          sum += matrices(item, lookup.entries[i * n + j]) *
                 x[items.first_dofs[nodes[lookup.dof_nodes[j]]] + lookup.components[j]];
        }
        products[k] = sum;
      });
  gather_vector(plan, products, y, overwrite);
}

// Expands the stored matrices to full ones: [item][i][j].
template <class T>
DeviceArray<T> unpack(AssemblyPlan& plan, const StoredFormat& format,
                      StoredMatricesView<T> matrices) {
  const StoredLookup lookup = stored_lookup(plan, format);
  const int size = lookup.n_dofs * lookup.n_dofs;
  const GlobalIndex total = GlobalIndex{plan.n_items()} * size;
  const auto dense = allocate<T>(plan.space(), "Cementite::ElementMatrices::dense", total);
  for_each(
      plan.space(), "Cementite::ElementMatrices::unpack", total, KOKKOS_LAMBDA(GlobalIndex k) {
        dense(k) = matrices(static_cast<Index>(k / size), lookup.entries[k % size]);
      });
  return dense;
}

}  // namespace
}  // namespace detail

template <class T>
void ElementMatrices<T>::check_refill(const detail::Plans& plans, const Vector<T>& f) const {
  if (plans != plans_) {
    throw InputError("element matrices can be refilled only by the assembler that made them");
  }
  detail::require_same_map(map(), f.map(), "the assembler and f");
}

template <class T>
void ElementMatrices<T>::fill(std::size_t number, const detail::Kernels<T>& kernels, Vector<T>& f) {
  Part& part = parts_[number];
  const detail::AssemblyPlan& plan = *part.plan;
  const GlobalIndex count = plan.n_items();
  const auto resize = [&](DeviceArray<T>& array, GlobalIndex size) {
    if (static_cast<GlobalIndex>(array.size()) == size) return;
    array = detail::allocate<T>(plan.space(), "Cementite::ElementMatrices::values", size);
  };
  resize(part.matrices, count * kernels.format.size());
  resize(part.vectors, count * plan.n_dofs());
  part.format = kernels.format;
  kernels.run(
      {{nullptr, 0, plan.n_items()}, detail::Job<T>::store, part.view(), part.vectors.data()});
  detail::gather_vector(*part.plan, part.vectors.data(), f.view().data, number == 0);
  if (part.format.symmetric()) detail::sample_symmetry(*part.plan, kernels, true);
}

template <class T>
void ElementMatrices<T>::multiply(const detail::Reads& reads, const T* x, T* y) const {
  detail::overlap(plans_, reads, [&](std::size_t k) {
    detail::apply_element_matrices(*plans_[k], parts_[k].format, parts_[k].view(), x, y, k == 0);
  });
}

template <class T>
void ElementMatrices<T>::apply(const Vector<T>& x, Vector<T>& y) const {
  detail::require_same_map(map(), x.map(), "the element matrices and x");
  detail::require_same_map(map(), y.map(), "the element matrices and y");
  if (&x == &y) throw InputError("y = A x needs two different vectors; copy x first");
  multiply(detail::vectors_read_by(x.view()), x.view().data, y.view().data);
}

template <class T>
Vector<T> ElementMatrices<T>::diagonal() const {
  Vector<T> result(map());
  multiply({}, nullptr, result.view().data);
  return result;
}

template <class T>
std::vector<T> ElementMatrices<T>::in_user_order(bool matrices) const {
  std::vector<std::vector<T>> tables;
  std::vector<std::pair<Index, std::span<const T>>> rows;
  for (const Part& part : parts_) {
    detail::AssemblyPlan& plan = *part.plan;
    if (plan.n_items() == 0) continue;
    const std::size_t n = plan.n_dofs();
    const std::size_t width = matrices ? n * n : n;
    tables.push_back(detail::to_host(
        plan.space(), matrices ? detail::unpack(plan, part.format, part.view()) : part.vectors));
    const T* row = tables.back().data();
    for (const Index origin : detail::to_host(plan.space(), plan.origins())) {
      rows.emplace_back(origin, std::span(std::exchange(row, row + width), width));
    }
  }
  std::sort(rows.begin(), rows.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<T> all;
  for (const auto& row : rows) all.insert(all.end(), row.second.begin(), row.second.end());
  return all;
}

template <class T>
std::vector<T> ElementMatrices<T>::host_matrices() const {
  return in_user_order(true);
}

template <class T>
std::vector<T> ElementMatrices<T>::host_vectors() const {
  return in_user_order(false);
}

template class ElementMatrices<float>;
template class ElementMatrices<double>;

}  // namespace cementite
