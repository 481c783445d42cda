#pragma once

// collect_graph(space, n_rows, source) makes a pattern from columns that come in any order, and
// with repeats. `source(row, lane, n_lanes, take)` calls `take(column)` or `take(first, last)`, of
// a ColumnSet, for that lane's share of a row.

#include "cementite/core/kokkos.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "cementite/fem/solvers/multigrid/products/collect_on_gpu.hpp"
#else
#include "cementite/fem/solvers/multigrid/products/collect_on_host.hpp"
#endif
