#pragma once

// Matrices and vectors that fit a dof handler.

#include <type_traits>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite {

class ConstraintHandler;

namespace detail {

enum class OffsetWidth { automatic, narrow, wide };

template <class Offset>
constexpr OffsetWidth offset_width() {
  static_assert(std::is_void_v<Offset> || std::is_same_v<Offset, Index> ||
                    std::is_same_v<Offset, GlobalIndex>,
                "row offsets are std::int32_t or std::int64_t");
  return std::is_void_v<Offset>          ? OffsetWidth::automatic
         : std::is_same_v<Offset, Index> ? OffsetWidth::narrow
                                         : OffsetWidth::wide;
}

/// Whether that many entries take 64-bit offsets. Throws if they must, but may not.
bool needs_wide_offsets(GlobalIndex entries, OffsetWidth width);

/// All pairs of dofs that share a cell. Matrices of one handler share their pattern.
std::shared_ptr<const SparsityPattern> make_pattern(const DofHandlerBase& dofs, bool blocks,
                                                    OffsetWidth width);

}  // namespace detail

/// A zero matrix in CSR, with an entry for each pair of dofs that share a cell. Its row offsets
/// are 32-bit while they can be, unless Offset pins them to std::int32_t or std::int64_t.
template <class T = double, class Offset = void>
CsrMatrix<T> allocate_matrix(const DofHandlerBase& dofs) {
  return CsrMatrix<T>(detail::make_pattern(dofs, false, detail::offset_width<Offset>()));
}

/// The same, with room for what the constraints need. Dirichlet conditions need none.
template <class T = double, class Offset = void>
CsrMatrix<T> allocate_matrix(const DofHandlerBase& dofs, const ConstraintHandler&) {
  return allocate_matrix<T, Offset>(dofs);
}

/// The same in block CSR, with one column index for each pair of nodes. All fields must have the
/// same number of components, which is the size of the blocks.
template <class T = double, class Offset = void>
CsrMatrix<T> allocate_block_matrix(const DofHandlerBase& dofs) {
  return CsrMatrix<T>(detail::make_pattern(dofs, true, detail::offset_width<Offset>()));
}

template <class T = double>
Vector<T> allocate_vector(const DofHandlerBase& dofs) {
  return Vector<T>(dofs.map());
}

}  // namespace cementite
