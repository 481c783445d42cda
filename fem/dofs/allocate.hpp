#pragma once

// Matrices and vectors that fit a dof handler.

#include <type_traits>
#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite {

class ConstraintHandler;

/// Which dofs a matrix couples, if not just all that share a cell: `Coupling{.interfaces = true}`.
struct Coupling {
  /// Also all dofs of two cells that share a facet.
  bool interfaces = false;

  /// [row's field][column's field]: entries are dropped where this is false, but for the diagonal.
  std::vector<std::vector<bool>> fields = {};

  /// The same by component, counted through all fields in their order.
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

/// Whether that many entries take 64-bit offsets. Throws if they must, but may not.
bool needs_wide_offsets(GlobalIndex entries, OffsetWidth width);

/// Matrices of one handler share a pattern if they ask for the same. `constraints` may be null.
std::shared_ptr<const SparsityPattern> make_pattern(const DofHandlerBase& dofs, bool blocks,
                                                    OffsetWidth width, const Coupling& coupling,
                                                    const ConstraintHandler* constraints);

}  // namespace detail

/// A zero matrix in CSR, with an entry for each pair of dofs that share a cell. Its row offsets
/// are 32-bit while they can be, unless Offset pins them to std::int32_t or std::int64_t.
template <class T = double, class Offset = void>
CsrMatrix<T> allocate_matrix(const DofHandlerBase& dofs, const Coupling& coupling = {}) {
  return CsrMatrix<T>(
      detail::make_pattern(dofs, false, detail::offset_width<Offset>(), coupling, nullptr));
}

/// The same, with room for what affine and periodic constraints add.
template <class T = double, class Offset = void>
CsrMatrix<T> allocate_matrix(const DofHandlerBase& dofs, const ConstraintHandler& constraints,
                             const Coupling& coupling = {}) {
  return CsrMatrix<T>(
      detail::make_pattern(dofs, false, detail::offset_width<Offset>(), coupling, &constraints));
}

/// The same in block CSR, with one column index for each pair of nodes. All fields must have the
/// same number of components, which is the size of the blocks. A mask drops only whole blocks.
template <class T = double, class Offset = void>
CsrMatrix<T> allocate_block_matrix(const DofHandlerBase& dofs, const Coupling& coupling = {}) {
  return CsrMatrix<T>(
      detail::make_pattern(dofs, true, detail::offset_width<Offset>(), coupling, nullptr));
}

template <class T = double, class Offset = void>
CsrMatrix<T> allocate_block_matrix(const DofHandlerBase& dofs, const ConstraintHandler& constraints,
                                   const Coupling& coupling = {}) {
  return CsrMatrix<T>(
      detail::make_pattern(dofs, true, detail::offset_width<Offset>(), coupling, &constraints));
}

template <class T = double>
Vector<T> allocate_vector(const DofHandlerBase& dofs) {
  return Vector<T>(dofs.map());
}

}  // namespace cementite
