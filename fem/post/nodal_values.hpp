#pragma once

// Functions of a field's values at its nodes, such as the von Mises stress of a projected stress,
// and the node at which a field peaks.

#include <cstring>
#include <vector>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/linalg/routine_checks/reads.hpp"
#include "cementite/fem/post/projected.hpp"

namespace cementite {
namespace detail {

/// Returns a zero field with the nodes of `dofs` and `n_results` components. Throws an InputError
/// unless `dofs` has one field, of `n_arguments` components, and `values` belongs to it.
Projected<double> field_on_same_nodes(const DofHandlerBase& dofs, const Vector<double>& values,
                                      int n_arguments, int n_results);

template <class Argument, class Result, class Function>
struct MapNodes {
  const double* arguments;
  double* results;
  Function function;

  KOKKOS_FUNCTION void operator()(GlobalIndex node) const {
    constexpr int width = Components<Argument>::count;
    using Scalar = typename Components<Argument>::Scalar;
    Scalar numbers[width];
    for (int c = 0; c < width; ++c) numbers[c] = static_cast<Scalar>(arguments[node * width + c]);
    Argument argument;
    memcpy(&argument, numbers, sizeof argument);
    const Result result = function(argument);
    for (int c = 0; c < Components<Result>::count; ++c)
      results[node * Components<Result>::count + c] = Components<Result>::get(result, c);
  }
};

}  // namespace detail

/// Returns the field that has `function(value)` at each node of `field`. The function runs on the
/// device, and returns a number, a Vec, a Tensor or a SymmetricTensor. Collective. Throws an
/// InputError unless the field's dof handler has just one field, with the components of a T.
template <class T, class Function>
[[nodiscard]] auto map_nodes(const Projected<T>& field, const Function& function) {
  using Result = std::remove_cvref_t<decltype(function(std::declval<const T&>()))>;
  // This only validates the function, which sees no cell and so needs no ghost values.
  static_cast<void>(detail::vectors_read_by(function));
  constexpr int width = detail::Components<T>::count;
  auto [dofs, values] = detail::field_on_same_nodes(field.dofs, field.values, width,
                                                    detail::Components<Result>::count);
  detail::for_each(dofs.context().space(), "Cementite::map_nodes", field.values.size() / width,
                   detail::MapNodes<T, Result, Function>{field.values.values().data(),
                                                         values.view().data, function});
  return Projected<Result>{dofs, std::move(values)};
}

/// The largest nodal value of a field, and the position of its node.
struct NodalMaximum {
  double value = 0;
  std::vector<double> position;  ///< [dimension]
};

/// Among equal values it takes the lowest dof, so every run names the same place. If a value is
/// NaN, the result is NaN and that node's position. Collective. Throws an InputError unless the dof
/// handler has just one scalar field.
[[nodiscard]] NodalMaximum nodal_maximum(const Projected<double>& field);

}  // namespace cementite
