#pragma once

// The mortar method with a dual basis, for one component of a field on two surfaces. This header
// needs no Kokkos.

#include <vector>

#include "cementite/fem/dofs/affine.hpp"
#include "cementite/fem/grid/overlap/surface_facet.hpp"

namespace cementite::detail {

/// The field on one facet. Nodes are numbered from 0 over both surfaces of a tie.
struct FacetTrace {
  FacetBasis basis;
  std::array<Index, most_facet_nodes> nodes = {};
  int n_cell_vertices = 0;
  std::array<Index, 8> cell_vertices = {};  ///< the nodes at the vertices of the facet's cell
};

struct TieSurface {
  std::vector<SurfaceFacet> facets;
  std::vector<FacetTrace> traces;  ///< [facet]

  [[nodiscard]] TieSurface subset(const std::vector<Index>& list) const;
};

/// The integrals of a secondary facet's functions over the region that the primary surface covers.
struct MortarIntegrals {
  std::vector<Index> partners;   ///< the primary facets that it overlaps
  std::vector<Index> columns;    ///< its own nodes, and then those of the partners
  std::vector<double> products;  ///< [column][own node]: the integral of the two functions' product
  NodeWeights whole = {};        ///< [own node]: the integral of its function over the whole facet
  double own_share = 0;          ///< the region's area, in units of this facet
  double partner_share = 0;      ///< and in units of the partners
  bool gap = false;              ///< whether the facets are curved, or apart by more than rounding
};

/// Returns the integrals of each secondary facet.
std::vector<MortarIntegrals> mortar_integrals(const TieSurface& secondary,
                                              const TieSurface& primary, bool axisymmetric);

/// A node's value as a combination of other nodes. The terms' `dof` is the number of a node.
struct TieRow {
  Index node = 0;
  std::vector<AffineTerm> terms = {};
};

struct MortarRows {
  std::vector<TieRow> rows;

  /// The covered secondary facets that the rows do not tie, since no node nearby can be dependent.
  std::vector<Index> left_over;
};

struct MortarProblem {
  const TieSurface& secondary;
  const TieSurface& primary;
  const std::vector<MortarIntegrals>& integrals;
  const std::vector<Triple>& positions;  ///< [node]
  bool axisymmetric = false;

  /// Whether the best covered nodes become dependent even if little of their support is covered.
  bool last_resort = false;
};

/// Solves the mortar conditions for the secondary nodes that are not `blocked`.
MortarRows mortar_rows(const MortarProblem& problem, const std::vector<bool>& blocked);

/// Makes a row exact for linear fields, and so for rigid motions, although there is a gap: adds the
/// gradient in the cell behind `facet` times the gap.
void bridge_gap(TieRow& row, const FacetTrace& facet, const std::vector<Triple>& positions);

}  // namespace cementite::detail
