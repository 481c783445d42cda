#pragma once

// Rectangular matrices between two dof handlers of one grid, such as a discrete divergence.

#include <utility>

#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/linalg/host_rows.hpp"

namespace cementite {
namespace detail {

struct DiscreteDerivative;

/// The dofs of one handler, within a handler that has its fields and those of another.
struct EmbeddedDofs {
  std::shared_ptr<const IndexMap> map;
  DeviceArray<Index> joint_dofs;  ///< [owned dof]
};

template <class Rows, class Columns>
struct JointDofs;

template <class RowGrid, class... Rows, class ColumnGrid, class... Columns>
struct JointDofs<DofHandler<RowGrid, Rows...>, DofHandler<ColumnGrid, Columns...>> {
  using Type = DofHandler<RowGrid, Rows..., Columns...>;
};

}  // namespace detail

/// A sparse matrix in double, whose rows are the dofs of one handler and whose columns are those of
/// another. A MixedAssembler makes it, as do discrete_gradient and discrete_curl. It is stored as
/// an off-diagonal block of a square matrix, so it takes twice the memory of its entries. All its
/// calls are collective.
class RectangularMatrix {
 public:
  [[nodiscard]] const std::shared_ptr<const IndexMap>& row_map() const { return rows_.map; }
  [[nodiscard]] const std::shared_ptr<const IndexMap>& column_map() const { return columns_.map; }

  /// Computes y = B x. Throws an InputError unless x has the map of the columns, and y of the rows.
  void apply(const Vector<double>& x, Vector<double>& y) const;

  friend RectangularMatrix transpose(const RectangularMatrix& B);

  /// Returns a host copy of this part's rows, with the global numbers of the columns.
  friend HostRows<double> to_rows(const RectangularMatrix& B);

 private:
  template <class, class, detail::IsRule>
  friend class MixedAssembler;
  friend struct detail::DiscreteDerivative;

  RectangularMatrix(const DofHandlerBase& joint, const DofHandlerBase& rows,
                    const DofHandlerBase& columns);
  void require_in_block() const;

  CsrMatrix<double> square_;
  detail::EmbeddedDofs rows_, columns_;
  mutable Vector<double> x_, y_;
};

[[nodiscard]] Vector<double> operator*(const RectangularMatrix& B, const Vector<double>& x);

/// Assembles a RectangularMatrix over all cells. Its routine sees the fields of both handlers, with
/// those of the columns numbered after those of the rows. It adds to `Ke(i, j)` for test functions
/// of the former and trial functions of the latter, and any other term is an InputError.
template <class Rows, class Columns, detail::IsRule Rule = DefaultQuadrature>
class MixedAssembler {
  using Joint = typename detail::JointDofs<Rows, Columns>::Type;

 public:
  /// Throws an InputError if the handlers have different grids.
  MixedAssembler(const Rows& rows, const Columns& columns, const Rule& rule = {})
      : rows_(rows),
        columns_(columns),
        cells_(Joint(detail::DofHandlerAccess::joined(rows, columns)), rule) {}

  template <class Routine>
  [[nodiscard]] RectangularMatrix assemble(const Routine& routine) const {
    RectangularMatrix B(cells_.dof_handler(), rows_, columns_);
    assemble(routine, B);
    return B;
  }

  /// Overwrites a matrix that this assembler has made.
  template <class Routine>
  void assemble(const Routine& routine, RectangularMatrix& B) const {
    if (B.square_.map() != cells_.dof_handler().map() || B.row_map() != rows_.map()) {
      throw InputError("the rectangular matrix was made by another assembler, or is a transpose");
    }
    cells_.assemble(routine, B.square_);
    B.require_in_block();
  }

 private:
  DofHandlerBase rows_, columns_;
  Assembler<Joint, Rule> cells_;
};

}  // namespace cementite
