#pragma once

// A sparse matrix on the host in coordinate format, and what is done to it before it is factorised.
// The functions are collective. This header needs no Kokkos.

#include <functional>
#include <vector>

#include "cementite/core/index.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// One rank's entries of an n by n matrix, with global numbers, in ascending order of rows.
struct Triplets {
  Communicator ranks;  ///< that hold the entries together
  Index n = 0;
  std::vector<Index> rows = {}, columns = {};
  std::vector<double> values = {};
  bool symmetric = false;  ///< up to rounding; set by `equilibrate`
};

/// The powers of two by which the rows and the columns have been multiplied, on all ranks.
struct Scales {
  std::vector<double> rows, columns;
};

/// Makes A regular by adding a spring to ground at one dof for each null vector. Under a consistent
/// load the springs carry no force, so the solution also solves the singular system. All ranks pass
/// the whole vectors, which are linearly independent.
void pin_null_space(Triplets& A, std::vector<std::vector<double>> null_space);

/// Scales A so that pivoting does not depend on the units of its rows and columns. An A that is
/// symmetric within `epsilon`, the precision of its entries, stays so.
Scales equilibrate(Triplets& A, double epsilon);

/// Returns whether A's condition number exceeds about 1 / `epsilon`. `invert` replaces rank 0's
/// vector by its product with the inverse.
bool is_singular(const Triplets& A, const std::function<void(std::vector<double>&)>& invert,
                 double epsilon);

}  // namespace cementite::detail
