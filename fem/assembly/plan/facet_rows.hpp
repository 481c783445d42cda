#pragma once

// The layout of the point data of an assembler, in cells or on facets.

#include "cementite/fem/assembly/plan/plan.hpp"
#include "cementite/fem/grid/detail/point_layout.hpp"

namespace cementite::detail {

/// The shape on which a plan's quadrature rule is defined.
Shape shape_of_points(const AssemblyPlan& plan);

/// Gives each item of plans on facets or interfaces a row.
std::shared_ptr<const FacetRows> make_facet_rows(const Plans& plans);

/// Throws an InputError unless each item of the plans has a row. Collective.
void require_facet_rows(const Plans& plans, const FacetRows& facets);

}  // namespace cementite::detail
