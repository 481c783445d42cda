#pragma once

// What adaptivity has to keep, worked out on the host from the nodes and cells alone.

#include <cementite.hpp>

#include "support/reference_case.hpp"

namespace cementite::test {

/// The volume of each cell set, the integral of x . n over each facet set, and the total volume,
/// over all parts. All Jacobians have to be positive.
Figures set_measures(const GridBase& grid);

void expect_same_figures(const Figures& found, const Figures& expected, double rtol);

/// Marks by a hash of the cells' global numbers, so all partitions get the same marks. Runs of 64
/// cells are coarsened together.
CellData<Mark> random_marks(const GridBase& grid, int seed, double refined, double coarsened);

/// Refines the cells with a node for which `inside` holds.
CellData<Mark> marks_where(const GridBase& grid, const std::function<bool(const double*)>& inside);

/// A mesh of each kind of cell, scrambled and bent, and meshes from files. Each has the facet sets
/// "boundary" and "patch", a cell set "some", and a node set "skin".
std::vector<MeshData> varied_meshes();

}  // namespace cementite::test
