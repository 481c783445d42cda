#pragma once

// Lets a routine read a field of another dof handler on the same grid.

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/vector.hpp"
#include "cementite/fem/post/detail/piola_field.hpp"

namespace cementite {
namespace detail {

/// Where a field's dofs lie in each cell. It is stored on the device.
struct FieldTables {
  GridView grid;
  const BasisView* bases;
  const Index* cell_positions;
  const Index* field_nodes;  ///< the table of cell nodes, offset to the field's first column
  const Index* first_dofs;
  int nodes_per_cell;
  PiolaFieldView vectors;  ///< of an edge or a face field, which has no `bases`
};

struct HeldFieldTables {
  const FieldTables* tables = nullptr;
  ViewHold hold = {};
};

/// Throws an InputError unless `map` is that of `dofs`, and the field has `n_components` and this
/// Piola map.
HeldFieldTables make_field_tables(const DofHandlerBase& dofs,
                                  const std::shared_ptr<const IndexMap>& map,
                                  const FieldInfo& field, int n_components, Piola piola);

/// The FieldView of an edge or a face field.
template <Piola P, class T>
class PiolaView {
 public:
  static constexpr bool is_field_view = true;
  static constexpr Piola piola = P;

  PiolaView() = default;
  PiolaView(const DofHandlerBase& dofs, const Vector<T>& u, const std::string& field)
      : held_(make_field_tables(dofs, u.map(), dofs.field(field), 1, P)), u_(u.view()) {}
  PiolaView(const DofHandlerBase&, const Vector<T>&&, const std::string&) = delete;

  [[nodiscard]] CEMENTITE_INLINE VectorJet<3, double> interpolate(Index cell,
                                                                  const Vec<3>& reference) const {
    return held_.tables->vectors.at(cell, reference, u_);
  }

 private:
  HeldFieldTables held_;  // in this order, as in FieldView
  VectorView<const T> u_;
};

}  // namespace detail

/// One field of a vector, as a member of a routine that runs on any dof handler of the same grid.
/// `qp.function_value(view)` and `qp.function_gradient(view)` evaluate it, and give 0 in a cell
/// that lacks the field. Like a VectorView, it reads the vector's current values.
template <int Components = 1, class T = double>
class FieldView {
 public:
  static constexpr bool is_field_view = true;
  static constexpr int n_components = Components;
  static constexpr detail::Piola piola = detail::Piola::none;

  FieldView() = default;

  /// Throws an InputError if u does not belong to `dofs`, or the field does not exist or has
  /// another number of components.
  FieldView(const DofHandlerBase& dofs, const Vector<T>& u, const std::string& field)
      : held_(detail::make_field_tables(dofs, u.map(), dofs.field(field), Components, piola)),
        u_(u.view()) {}
  FieldView(const DofHandlerBase&, const Vector<T>&&, const std::string&) = delete;

  /// For the library's own use: the field and its reference gradient at a point of a cell.
  struct Sample {
    Vec<Components> value;
    Tensor<Components, 3> gradient;
  };

  [[nodiscard]] CEMENTITE_INLINE Sample interpolate(Index cell, const Vec<3>& reference) const {
    const detail::FieldTables& tables = *held_.tables;
    const detail::BasisView basis = tables.bases[tables.grid.kind_number(cell)];
    const Index* nodes =
        tables.field_nodes + GlobalIndex{tables.cell_positions[cell]} * tables.nodes_per_cell;
    Sample sum{};
    if (nodes[0] == no_node) return sum;
    Vec<Components> nodal[detail::BasisView::max_size];
    for (int n = 0; n < basis.size; ++n) {
      CEMENTITE_UNROLL
      for (int c = 0; c < Components; ++c) nodal[n][c] = u_[tables.first_dofs[nodes[n]] + c];
    }
    for (int m = 0; m < basis.n_monomials; ++m) {
      const Vec<Components> factor = basis.coefficient(m, nodal);
      const detail::Jet term = detail::evaluate(basis.monomials[m], reference);
      sum.value += term.value * factor;
      sum.gradient += outer(factor, term.gradient);
    }
    return sum;
  }

 private:
  // The checks of a routine rely on this order: a field's lease announces that of its vector.
  detail::HeldFieldTables held_;
  VectorView<const T> u_;
};

/// The same for an edge element, which has a `function_curl`, and for a face element, which has a
/// `function_divergence`.
template <class T = double>
using EdgeFieldView = detail::PiolaView<detail::Piola::covariant, T>;
template <class T = double>
using FaceFieldView = detail::PiolaView<detail::Piola::contravariant, T>;

}  // namespace cementite
