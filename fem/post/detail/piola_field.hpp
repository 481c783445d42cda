#pragma once

// Evaluates an edge or a face field at arbitrary reference points, for probes, views and output.

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/elements/piola/piola_map.hpp"
#include "cementite/fem/grid/detail/device_basis.hpp"

namespace cementite::detail {

/// A view of a VectorBasis in device memory.
struct VectorBasisView {
  int size = 0;
  int n_monomials = 0;
  const Monomial* monomials = nullptr;
  const Vec<3>* coefficients = nullptr;  ///< [function][monomial]
  const OrientedNode* nodes = nullptr;
};

/// A PiolaField as kernels see it.
struct PiolaFieldView {
  GridView grid = {};
  const BasisView* geometries = nullptr;
  const VectorBasisView* bases = nullptr;  ///< [kind]
  const Orientations* orientations = nullptr;
  const Index* cell_positions = nullptr;
  const Index* field_nodes = nullptr;  ///< the table of cell nodes, offset to the field's columns
  const Index* first_dofs = nullptr;
  int nodes_per_cell = 0;
  bool covariant = false;

  [[nodiscard]] CEMENTITE_INLINE const Index* nodes(Index cell) const {
    return field_nodes + GlobalIndex{cell_positions[cell]} * nodes_per_cell;
  }

  /// The field of the dofs `u` in space, padded to three dimensions. It is 0 in a cell that lacks
  /// the field.
  template <class Dofs>
  [[nodiscard]] CEMENTITE_INLINE VectorJet<3, double> at(Index cell, const Vec<3>& reference,
                                                         const Dofs& u) const {
    const Index* own = nodes(cell);
    VectorJet<3, double> sum{};
    if (own[0] == no_node) return sum;
    const VectorBasisView basis = bases[grid.kind_number(cell)];
    for (int m = 0; m < basis.n_monomials; ++m) {
      Vec<3> factor{};
      for (int n = 0; n < basis.size; ++n) {
        const int f = function_of(basis.nodes[n], orientations[cell]);
        const double value = u[first_dofs[own[n]]];
        factor += (f < 0 ? -value : value) * basis.coefficients[abs(f) * basis.n_monomials + m];
      }
      const Jet term = evaluate(basis.monomials[m], reference);
      sum.value += term.value * factor;
      sum.derivative +=
          covariant ? cross(term.gradient, factor) : Vec<3>{dot(term.gradient, factor)};
    }
    const BasisView& geometry = geometries[grid.kind_number(cell)];
    const auto point = CellMap(geometry, CellNodes(grid, cell, geometry.size)).at(reference);
    const bool flat = grid.dimension == 2;
    const Tensor<3> inverse{point.to_reference[0], point.to_reference[1],
                            flat ? Vec<3>{0, 0, 1} : point.to_reference[2]};
    if (!covariant) return piola_map<Piola::contravariant>(sum, inverse);
    sum = piola_map<Piola::covariant>(sum, inverse);
    if (flat) sum.derivative = {sum.derivative[2]};
    return sum;
  }
};

/// Owns the device tables of one edge or face field.
class PiolaField {
 public:
  PiolaField(const DofHandlerBase& dofs, const FieldInfo& field);

  [[nodiscard]] const PiolaFieldView& view() const { return view_; }

 private:
  DofHandlerBase dofs_;  // declared first, to keep Kokkos alive for the arrays
  DeviceBases geometries_;
  std::vector<DeviceArray<Monomial>> monomials_;
  std::vector<DeviceArray<Vec<3>>> coefficients_;
  std::vector<DeviceArray<OrientedNode>> nodes_;
  DeviceArray<VectorBasisView> bases_;
  PiolaFieldView view_;
};

}  // namespace cementite::detail
