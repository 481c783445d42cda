#pragma once

// collect_graph(space, n_rows, source) builds a sparsity pattern from columns that come in any
// order and with repeats. This header selects the GPU or the CPU implementation.
//
// The *column source* is called as `source(row, lane, n_lanes, take)`, where `take` is a ColumnSet.
// For that lane's share of the row, it calls `take(column)`, or `take(first, last)` with a range of
// columns. It may be called more than once for a row.

#include "cementite/core/kokkos.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "cementite/fem/solvers/multigrid/products/collect_on_gpu.hpp"
#else
#include "cementite/fem/solvers/multigrid/products/collect_on_host.hpp"
#endif
