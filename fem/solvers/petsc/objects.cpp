// Copies or wraps the arrays of a HostSystem as PETSc objects.

#include "cementite/fem/solvers/petsc/objects.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "cementite/core/error.hpp"

namespace cementite::detail::petsc {
namespace {

// Throws unless `count` fits a PetscInt. It must be the same on all ranks, so that all throw.
void require_index(GlobalIndex count, const char* what) {
  if (std::in_range<PetscInt>(count)) return;
  throw InputError(text("a matrix of ", count, " ", what, " is too large for this PETSc's ",
                        8 * sizeof(PetscInt), "-bit indices; use a PETSc that was configured ",
                        "--with-64-bit-indices, or a built-in solver"));
}

double dot(const Communicator& ranks, const std::vector<double>& x, const std::vector<double>& y) {
  return ranks.sum(std::inner_product(x.begin(), x.end(), y.begin(), 0.0));
}

// Gram-Schmidt with reorthogonalisation. Linearly dependent vectors are dropped.
HostVectors orthonormal(const Communicator& ranks, HostVectors vectors) {
  HostVectors basis;
  for (std::vector<double>& v : vectors) {
    const double before = std::sqrt(dot(ranks, v, v));
    for (int pass = 0; pass < 2; ++pass) {
      for (const std::vector<double>& q : basis) {
        const double along = dot(ranks, q, v);
        for (std::size_t i = 0; i < v.size(); ++i) v[i] -= along * q[i];
      }
    }
    const double after = std::sqrt(dot(ranks, v, v));
    if (!(after > 1e-6 * before)) continue;  // the tolerance allows for vectors rounded to float
    for (double& value : v) value /= after;
    basis.push_back(std::move(v));
  }
  return basis;
}

// Restricts to the field's rows each vector that is zero on all other fields, and drops the rest.
HostVectors restrict_to_field(const Communicator& ranks, const HostField& field,
                              const HostVectors& vectors) {
  HostVectors parts;
  for (const std::vector<double>& whole : vectors) {
    std::vector<double> part(field.rows.size());
    std::ranges::transform(field.rows, part.begin(), [&](Index row) { return whole[row]; });
    if (dot(ranks, part, part) == dot(ranks, whole, whole)) parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace

Owned<Mat> make_matrix(const Session& session, HostRows<double> rows, int block_size) {
  const GlobalIndex n = std::ssize(rows.offsets) - 1;
  const GlobalIndex first = session.ranks().sum_below(n);
  const GlobalIndex n_global = session.ranks().sum(n);

  // PETSc's factorisations need every diagonal entry to be stored, even if it is zero.
  std::vector<GlobalIndex> missing_diagonal;
  for (GlobalIndex row = 0; row < n; ++row) {
    const auto columns = rows.columns.begin();
    if (!std::binary_search(columns + rows.offsets[row], columns + rows.offsets[row + 1],
                            first + row)) {
      missing_diagonal.push_back(first + row);
    }
  }
  const GlobalIndex count = std::ssize(rows.columns) + std::ssize(missing_diagonal);
  require_index(n_global, "rows");
  require_index(std::ranges::max(session.ranks().all_gather(count)), "entries on one rank");

  std::vector<PetscInt> j(count);
  std::ranges::copy(missing_diagonal, std::ranges::copy(rows.columns, j.begin()).out);
  rows.columns = std::vector<GlobalIndex>();  // frees the memory before the next allocation
  std::vector<PetscInt> i(count);
  for (GlobalIndex row = 0; row < n; ++row) {
    std::fill(i.begin() + rows.offsets[row], i.begin() + rows.offsets[row + 1], first + row);
  }
  std::ranges::copy(missing_diagonal, i.begin() + rows.offsets[n]);
  rows.values.resize(count);

  Owned<Mat> K(CEMENTITE_PETSC_ADDRESS(MatDestroy));
  CEMENTITE_PETSC(MatCreate, session.comm(), K.out());
  CEMENTITE_PETSC(MatSetSizes, K, n, n, n_global, n_global);
  CEMENTITE_PETSC(MatSetBlockSize, K, block_size);
  CEMENTITE_PETSC(MatSetFromOptions, K);  // AIJ, unless -mat_type names another
  CEMENTITE_PETSC(MatSetPreallocationCOO, K, count, i.data(), j.data());
  CEMENTITE_PETSC(MatSetValuesCOO, K, rows.values.data(), INSERT_VALUES);
  return K;
}

Owned<Vec> borrow_vector(const Session& session, std::vector<double>& values, int block_size) {
  const auto n = static_cast<PetscInt>(values.size());
  Owned<Vec> vector(CEMENTITE_PETSC_ADDRESS(VecDestroy));
  if (session.ranks().size() == 1) {
    CEMENTITE_PETSC(VecCreateSeqWithArray, session.comm(), block_size, n, values.data(),
                    vector.out());
  } else {
    CEMENTITE_PETSC(VecCreateMPIWithArray, session.comm(), block_size, n, PETSC_DECIDE,
                    values.data(), vector.out());
  }
  return vector;
}

Owned<MatNullSpace> make_null_space(const Session& session, HostVectors vectors, int block_size) {
  Owned<MatNullSpace> space(CEMENTITE_PETSC_ADDRESS(MatNullSpaceDestroy));
  std::vector<Owned<Vec>> copies;
  for (std::vector<double>& values : orthonormal(session.ranks(), std::move(vectors))) {
    const Owned<Vec> borrowed = borrow_vector(session, values, block_size);
    Owned<Vec>& copy = copies.emplace_back(CEMENTITE_PETSC_ADDRESS(VecDestroy));
    CEMENTITE_PETSC(VecDuplicate, borrowed, copy.out());
    CEMENTITE_PETSC(VecCopy, borrowed, copy);
  }
  if (copies.empty()) return space;
  const std::vector<Vec> basis(copies.begin(), copies.end());
  CEMENTITE_PETSC(MatNullSpaceCreate, session.comm(), PETSC_FALSE,
                  static_cast<PetscInt>(basis.size()), basis.data(), space.out());
  return space;
}

void name_splits(const Session& session, const HostSystem& system, PC pc) {
  const GlobalIndex first = session.ranks().sum_below(std::ssize(system.f));
  for (const HostField& field : system.fields) {
    std::vector<PetscInt> rows(field.rows.begin(), field.rows.end());
    for (PetscInt& row : rows) row += static_cast<PetscInt>(first);
    Owned<IS> split(CEMENTITE_PETSC_ADDRESS(ISDestroy));
    CEMENTITE_PETSC(ISCreateGeneral, session.comm(), static_cast<PetscInt>(rows.size()),
                    rows.data(), PETSC_COPY_VALUES, split.out());
    CEMENTITE_PETSC(ISSetBlockSize, split, field.n_components);
    const auto attach = [&](const char* key, const HostVectors& vectors) {
      const Owned<MatNullSpace> space = make_null_space(
          session, restrict_to_field(session.ranks(), field, vectors), field.n_components);
      CEMENTITE_PETSC(PetscObjectCompose, split.object(), key, space.object());
    };
    attach("nearnullspace", field.modes);
    attach("nullspace", system.null_space);
    CEMENTITE_PETSC(PCFieldSplitSetIS, pc, field.name.c_str(), split);
  }
}

}  // namespace cementite::detail::petsc
