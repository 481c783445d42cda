#pragma once

// Fields, and the dof handler that numbers their dofs. The handler's template arguments select the
// kernels that are compiled for it; the rest of its interface is in DofHandlerBase.

#include <string>
#include <vector>

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/elements/interpolations.hpp"

namespace cementite {

namespace detail {

/// Wraps the interpolation of a field that is restricted to a cell set, so that kernels know at
/// compile time that a cell may lack the field.
template <class Interpolation>
struct OnSubdomain : Interpolation {
  OnSubdomain(Interpolation interpolation, std::string cells)
      : Interpolation(interpolation), cell_set(std::move(cells)) {}

  std::string cell_set;
};

template <class Interpolation>
inline constexpr bool on_subdomain = false;
template <class Interpolation>
inline constexpr bool on_subdomain<OnSubdomain<Interpolation>> = true;

}  // namespace detail

/// A named unknown with its interpolation: `Field{"u", Lagrange<1>{}}`. A third argument restricts
/// the field to a cell set: `Field{"p", Lagrange<1>{}, "fluid"}`.
template <class Interpolation>
struct Field {
  Field(std::string field_name, Interpolation basis)
      : name(std::move(field_name)), interpolation(std::move(basis)) {}

  template <class Unrestricted>
  Field(std::string field_name, Unrestricted basis, std::string cell_set)
      : name(std::move(field_name)), interpolation(basis, std::move(cell_set)) {}

  std::string name;
  Interpolation interpolation;
};

template <class Interpolation>
Field(std::string, Interpolation, std::string) -> Field<detail::OnSubdomain<Interpolation>>;

/// Numbers the dofs of one or more fields on a grid, on the device. Grid nodes that no cell uses
/// get no dofs.
template <class GridType, class... Interpolations>
class DofHandler : public DofHandlerBase {
  static_assert(sizeof...(Interpolations) > 0, "a dof handler needs a field");

 public:
  static constexpr int dim = GridType::dim;

  /// Numbers the dofs in the given order, or else in DofOrder::local. Collective. Throws an
  /// InputError for more than 32 fields, two fields of one name, or an unknown or empty cell set.
  DofHandler(const GridType& grid, DofOrder order, const Field<Interpolations>&... fields)
      : DofHandlerBase(grid, {info(fields.name, fields.interpolation)...}, order), grid_(grid) {}

  explicit DofHandler(const GridType& grid, const Field<Interpolations>&... fields)
      : DofHandler(grid, DofOrder::local, fields...) {}

  /// Refers to the same handler as `other` under different template arguments, and so selects
  /// different kernels. Throws an InputError if those arguments do not describe `other`.
  explicit DofHandler(const DofHandlerBase& other) : DofHandlerBase(other), grid_(other.grid()) {
    std::size_t f = 0;
    if (fields().size() != sizeof...(Interpolations) ||
        !(describes<Interpolations>(fields()[f++]) && ...)) {
      throw InputError("the dof handler's fields are not of the types that it is to be seen as");
    }
  }

  [[nodiscard]] const GridType& grid() const { return grid_; }

  /// Returns a new handler in which this handler's dof k has the number permutation[k]. Each part
  /// permutes the dofs that it owns, counted from 0. Collective. Throws an InputError unless the
  /// argument is a permutation that keeps the components of each node adjacent and in order.
  [[nodiscard]] DofHandler renumbered(const std::vector<Index>& permutation) const {
    DofHandler result = *this;
    result.renumber(permutation);
    return result;
  }

 private:
  template <class Interpolation>
  static FieldInfo info(const std::string& name, const Interpolation& basis) {
    if (detail::piola_of(basis.family) != Interpolation::piola) {
      throw InputError(detail::text("AnyInterpolation is for nodal fields, but '", name, "' is ",
                                    cementite::name(basis.family), "; use Any",
                                    cementite::name(basis.family), "{order}"));
    }
    FieldInfo field{name, basis.family, basis.order, basis.n_components};
    if constexpr (detail::on_subdomain<Interpolation>) field.cell_set = basis.cell_set;
    return field;
  }

  /// Whether kernels that are compiled for `Interpolation` can handle the field.
  template <class Interpolation>
  static bool describes(const FieldInfo& field) {
    using Any = AnyInterpolation<Interpolation::n_components>;
    if (field.n_components != Interpolation::n_components) return false;
    if constexpr (std::is_base_of_v<Any, Interpolation>) {
      return !detail::is_piola(field);
    } else if constexpr (std::is_base_of_v<detail::AnyOrder<Interpolation::family>,
                                           Interpolation>) {
      return field.family == Interpolation::family;
    } else {
      return field.family == Interpolation::family && field.order == Interpolation::order &&
             (!field.cell_set || detail::on_subdomain<Interpolation>);
    }
  }

  GridType grid_;
};

}  // namespace cementite
