#pragma once

#include <string>
#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/elements/lagrange.hpp"

namespace cementite {

/// A named unknown: `Field{"u", Lagrange<1>{}}`.
template <class Interpolation>
struct Field {
  std::string name;
  Interpolation interpolation;
};

template <class Interpolation>
Field(std::string, Interpolation) -> Field<Interpolation>;

/// Numbers the dofs of some fields on a grid, on the device. Nodes that no cell uses get none.
template <class GridType, class... Interpolations>
class DofHandler : public DofHandlerBase {
  static_assert(sizeof...(Interpolations) > 0, "a dof handler needs a field");

 public:
  static constexpr int dim = GridType::dim;

  DofHandler(const GridType& grid, DofOrder order, const Field<Interpolations>&... fields)
      : DofHandlerBase(
            grid, {FieldInfo{fields.name, Interpolations::order, Interpolations::n_components}...},
            order),
        grid_(grid) {}

  explicit DofHandler(const GridType& grid, const Field<Interpolations>&... fields)
      : DofHandler(grid, DofOrder::local, fields...) {}

  [[nodiscard]] const GridType& grid() const { return grid_; }

 private:
  GridType grid_;
};

}  // namespace cementite
