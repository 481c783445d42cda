#pragma once

// Allocates the matrices and vectors of a dof handler, and builds their sparsity patterns.

#include <type_traits>
#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite {

class ConstraintHandler;

/// Changes which pairs of dofs a matrix stores, as in `Coupling{.interfaces = true}`. The default
/// is all pairs that share a cell.
struct Coupling {
  /// Also couples all dofs of two cells that share a facet, as discontinuous Galerkin methods need.
  bool interfaces = false;

  /// A mask, [row field][column field]. Entries are dropped where it is false, except on the
  /// diagonal. An empty mask drops nothing.
  std::vector<std::vector<bool>> fields = {};

  /// A mask of the same kind, [row component][column component], with the components numbered
  /// consecutively through all fields.
  std::vector<std::vector<bool>> components = {};
};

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

/// Whether a pattern of that many entries gets 64-bit row offsets. Throws an InputError if it needs
/// them but `width` is narrow.
bool needs_wide_offsets(GlobalIndex entries, OffsetWidth width);

/// Returns the pattern for a matrix, in block CSR if `blocks` is set. Matrices of one dof handler
/// that ask for the same pattern share it. `constraints` may be null.
std::shared_ptr<const SparsityPattern> make_pattern(const DofHandlerBase& dofs, bool blocks,
                                                    OffsetWidth width, const Coupling& coupling,
                                                    const ConstraintHandler* constraints);

/// A pattern in CSR without the fill-in of hanging nodes, for a matrix that is never condensed.
std::shared_ptr<const SparsityPattern> make_plain_pattern(const DofHandlerBase& dofs,
                                                          const Coupling& coupling = {});

}  // namespace detail

/// Returns a zero matrix in CSR, with an entry for each pair of dofs that share a cell, or as
/// `coupling` says, and with those that condensing hanging nodes fills in. Row offsets are 32-bit
/// if they fit and 64-bit otherwise, unless `Offset` fixes them as std::int32_t or std::int64_t.
///
/// Throws an InputError if a mask has the wrong size, or if the entries overflow the given
/// `Offset`.
template <class T = double, class Offset = void>
CsrMatrix<T> allocate_matrix(const DofHandlerBase& dofs, const Coupling& coupling = {}) {
  return CsrMatrix<T>(
      detail::make_pattern(dofs, false, detail::offset_width<Offset>(), coupling, nullptr));
}

/// As above, with the entries that condensing affine and periodic constraints fills in. Add all
/// constraints first. Also throws an InputError if they belong to another dof handler.
template <class T = double, class Offset = void>
CsrMatrix<T> allocate_matrix(const DofHandlerBase& dofs, const ConstraintHandler& constraints,
                             const Coupling& coupling = {}) {
  return CsrMatrix<T>(
      detail::make_pattern(dofs, false, detail::offset_width<Offset>(), coupling, &constraints));
}

/// `allocate_matrix` in block CSR, which stores one column index for each pair of nodes. The block
/// size is the fields' number of components; an InputError is thrown if the fields differ in that
/// number. A mask drops only whole blocks.
template <class T = double, class Offset = void>
CsrMatrix<T> allocate_block_matrix(const DofHandlerBase& dofs, const Coupling& coupling = {}) {
  return CsrMatrix<T>(
      detail::make_pattern(dofs, true, detail::offset_width<Offset>(), coupling, nullptr));
}

/// As above, with the entries that condensing affine and periodic constraints fills in.
template <class T = double, class Offset = void>
CsrMatrix<T> allocate_block_matrix(const DofHandlerBase& dofs, const ConstraintHandler& constraints,
                                   const Coupling& coupling = {}) {
  return CsrMatrix<T>(
      detail::make_pattern(dofs, true, detail::offset_width<Offset>(), coupling, &constraints));
}

/// Returns a zero vector with an entry for each dof.
template <class T = double>
Vector<T> allocate_vector(const DofHandlerBase& dofs) {
  return Vector<T>(dofs.map());
}

}  // namespace cementite
