#include "cementite/fem/assembly/element_matrices.hpp"

#include "cementite/core/detail/arrays.hpp"
#include "cementite/core/error.hpp"

namespace cementite {
namespace detail {
namespace {

// Each element's product with x or, with no x, its diagonal; then each dof sums its own.
template <class T>
void apply_records(Plan& plan, const RecordFormat& format, RecordsView<T> records, const T* x,
                   T* y) {
  const RecordLookup lookup = record_lookup(plan, format);
  const ItemsView items = plan.items();
  const Index n_items = plan.n_items();
  const int n = lookup.n_dofs;
  T* products = plan.buffer<T>(Plan::vectors, GlobalIndex{n_items} * n);
  for_each(
      plan.space(), "Cementite::ElementMatrices::apply", GlobalIndex{n_items} * n,
      KOKKOS_LAMBDA(GlobalIndex k) {
        const auto item = static_cast<Index>(k / n);
        const auto i = static_cast<int>(k % n);
        const Index* nodes = items.nodes + GlobalIndex{item} * lookup.n_nodes;
        T sum = x == nullptr ? records(item, lookup.entries[i * n + i]) : T(0);
        for (int j = 0; j < n && x != nullptr; ++j) {
          sum += records(item, lookup.entries[i * n + j]) *
                 x[items.first_dofs[nodes[lookup.dof_nodes[j]]] + lookup.components[j]];
        }
        products[k] = sum;
      });
  gather_vector(plan, products, y, true);
}

template <class T>
DeviceArray<T> unpack(Plan& plan, const RecordFormat& format, RecordsView<T> records) {
  const RecordLookup lookup = record_lookup(plan, format);
  const int size = lookup.n_dofs * lookup.n_dofs;
  const GlobalIndex total = GlobalIndex{plan.n_items()} * size;
  const auto dense = allocate<T>(plan.space(), "Cementite::ElementMatrices::dense", total);
  for_each(
      plan.space(), "Cementite::ElementMatrices::unpack", total, KOKKOS_LAMBDA(GlobalIndex k) {
        dense(k) = records(static_cast<Index>(k / size), lookup.entries[k % size]);
      });
  return dense;
}

}  // namespace
}  // namespace detail

template <class T>
void ElementMatrices<T>::fill(const detail::Plan& plan, const detail::Kernels<T>& kernels,
                              Vector<T>& f) {
  if (&plan != plan_.get()) {
    throw InputError("element matrices can be refilled only by the assembler that made them");
  }
  detail::require_same_map(map(), f.map(), "the assembler and f");
  const GlobalIndex count = plan.n_items();
  const auto resize = [&](DeviceArray<T>& array, GlobalIndex size) {
    if (static_cast<GlobalIndex>(array.size()) == size) return;
    array = detail::allocate<T>(plan.space(), "Cementite::ElementMatrices::values", size);
  };
  resize(matrices_, count * kernels.format.size());
  resize(vectors_, count * plan.dofs().ndofs_per_cell());
  format_ = kernels.format;
  kernels.run({{nullptr, 0, plan.n_items()}, detail::Job<T>::store, records(), vectors_.data()});
  detail::gather_vector(*plan_, vectors_.data(), f.view().data, true);
  plan_->throw_failure();
}

template <class T>
detail::RecordsView<T> ElementMatrices<T>::records() const {
  return detail::make_records(matrices_.data(), format_, plan_->n_items());
}

template <class T>
void ElementMatrices<T>::apply(const Vector<T>& x, Vector<T>& y) const {
  detail::require_same_map(map(), x.map(), "the element matrices and x");
  detail::require_same_map(map(), y.map(), "the element matrices and y");
  map()->update_ghosts(x.values());
  detail::apply_records(*plan_, format_, records(), x.view().data, y.view().data);
}

template <class T>
Vector<T> ElementMatrices<T>::diagonal() const {
  Vector<T> result(map());
  detail::apply_records<T>(*plan_, format_, records(), nullptr, result.view().data);
  return result;
}

template <class T>
std::vector<T> ElementMatrices<T>::host_matrices() const {
  return plan_->in_user_order(detail::unpack(*plan_, format_, records()));
}

template <class T>
std::vector<T> ElementMatrices<T>::host_vectors() const {
  return plan_->in_user_order(vectors_);
}

template class ElementMatrices<float>;
template class ElementMatrices<double>;

}  // namespace cementite
