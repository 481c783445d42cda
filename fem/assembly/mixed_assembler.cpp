// Moves vectors between two dof handlers and the joint handler that has the fields of both.

#include "cementite/fem/assembly/mixed_assembler.hpp"

#include <algorithm>

#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/linalg/matrix_arithmetic.hpp"

namespace cementite {
namespace {

// A node has the same owner in both handlers, since that depends only on the cells around it.
detail::EmbeddedDofs embed_dofs(const DofHandlerBase& joint, const DofHandlerBase& dofs,
                                std::size_t first_field) {
  const ExecutionSpace& space = dofs.context().space();
  const char* label = "Cementite::RectangularMatrix::dofs";
  const auto result = detail::allocate<Index>(space, label, dofs.map()->n_owned());
  const detail::Numbering &own = detail::numbering(dofs), &all = detail::numbering(joint);
  const Index *entries = own.first_entries.data(), *first_dofs = own.first_dofs.data();
  const Index *positions = all.cell_positions.data(), *joint_first_dofs = all.first_dofs.data();
  const Index* joint_nodes = all.cell_nodes.data() + joint.fields()[first_field].first_node;
  const int width = own.nodes_per_cell;
  const GlobalIndex joint_width = all.nodes_per_cell;
  detail::for_each(
      space, label, own.n_owned_nodes, KOKKOS_LAMBDA(Index node) {
        const Index entry = entries[node];
        Index to =
            joint_first_dofs[joint_nodes[positions[entry / width] * joint_width + entry % width]];
        for (Index dof = first_dofs[node]; dof < first_dofs[node + 1]; ++dof) result(dof) = to++;
      });
  return {dofs.map(), result};
}

void scatter_to_joint(const detail::EmbeddedDofs& dofs, const Vector<double>& x,
                      Vector<double>& joint) {
  joint.fill(0);
  const Index* at = dofs.joint_dofs.data();
  const double* from = x.values().data();
  double* to = joint.view().data;
  detail::for_each(
      x.context().space(), "Cementite::RectangularMatrix::scatter", x.size(),
      KOKKOS_LAMBDA(Index i) { to[at[i]] = from[i]; });
}

void gather_from_joint(const detail::EmbeddedDofs& dofs, const Vector<double>& joint,
                       Vector<double>& y) {
  const Index* at = dofs.joint_dofs.data();
  const double* from = joint.values().data();
  double* to = y.view().data;
  detail::for_each(
      y.context().space(), "Cementite::RectangularMatrix::gather", y.size(),
      KOKKOS_LAMBDA(Index i) { to[i] = from[at[i]]; });
}

Coupling off_diagonal_blocks(std::size_t n_fields, std::size_t n_row_fields) {
  Coupling coupling{.fields = {n_fields, std::vector<bool>(n_fields)}};
  for (std::size_t i = 0; i < n_fields; ++i) {
    for (std::size_t j = 0; j < n_fields; ++j) {
      coupling.fields[i][j] = (i < n_row_fields) != (j < n_row_fields);
    }
  }
  return coupling;
}

}  // namespace

RectangularMatrix::RectangularMatrix(const DofHandlerBase& joint, const DofHandlerBase& rows,
                                     const DofHandlerBase& columns)
    : square_(detail::make_plain_pattern(
          joint, off_diagonal_blocks(joint.fields().size(), rows.fields().size()))),
      rows_(embed_dofs(joint, rows, 0)),
      columns_(embed_dofs(joint, columns, rows.fields().size())),
      x_(joint.map()),
      y_(joint.map()) {}

// The mask leaves room on the diagonal and in the transposed block, where nothing may have gone.
void RectangularMatrix::require_in_block() const {
  Vector<double> probe(rows_.map);
  detail::fill_with_noise(1, probe);
  scatter_to_joint(rows_, probe, x_);
  square_.apply(x_, y_);
  if (!(norm(y_) > 0) && !(norm(square_.diagonal()) > 0)) return;
  throw InputError(
      "the routine of a MixedAssembler adds outside the rectangular matrix; take test functions of "
      "the first handler's fields, and trial functions of the second's, which are numbered after "
      "them");
}

void RectangularMatrix::apply(const Vector<double>& x, Vector<double>& y) const {
  detail::require_same_map(columns_.map, x.map(),
                           "the matrix's columns and the vector that it multiplies");
  detail::require_same_map(rows_.map, y.map(),
                           "the matrix's rows and the vector that takes its product");
  scatter_to_joint(columns_, x, x_);
  square_.apply(x_, y_);
  gather_from_joint(rows_, y_, y);
}

Vector<double> operator*(const RectangularMatrix& B, const Vector<double>& x) {
  Vector<double> y(B.row_map());
  B.apply(x, y);
  return y;
}

RectangularMatrix transpose(const RectangularMatrix& B) {
  RectangularMatrix result = B;
  result.square_ = transpose(B.square_);
  std::swap(result.rows_, result.columns_);
  return result;
}

HostRows<double> to_rows(const RectangularMatrix& B) {
  const ExecutionSpace& space = B.square_.context().space();
  // Each joint dof gets one more than its global number as a column, or 0 if it is none.
  std::vector<double> numbers(B.columns_.map->n_owned());
  for (Index j = 0; j < std::ssize(numbers); ++j)
    numbers[j] = static_cast<double>(B.columns_.map->global(j) + 1);
  scatter_to_joint(B.columns_, Vector<double>(B.columns_.map, numbers), B.x_);
  B.x_.update_ghosts();
  numbers = detail::to_host(space, B.x_.values());
  const HostCsr<double> square = B.square_.to_host();
  HostRows<double> rows;
  for (const Index row : detail::to_host(space, B.rows_.joint_dofs)) {
    std::vector<std::pair<GlobalIndex, double>> entries;
    for (GlobalIndex at = square.offsets[row]; at < square.offsets[row + 1]; ++at) {
      const auto column = static_cast<GlobalIndex>(numbers[square.columns[at]]) - 1;
      if (column >= 0) entries.emplace_back(column, square.values[at]);
    }
    std::ranges::sort(entries);
    for (const auto& [column, value] : entries) {
      rows.columns.push_back(column);
      rows.values.push_back(value);
    }
    rows.offsets.push_back(std::ssize(rows.values));
  }
  return rows;
}

}  // namespace cementite
