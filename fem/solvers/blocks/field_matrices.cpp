// Selects the fields of a matrix, and extracts the patterns of its blocks on demand.

#include "cementite/fem/solvers/blocks/field_matrices.hpp"

#include "cementite/fem/linalg/products/reduce.hpp"

namespace cementite::detail {
namespace {

// Returns the subsystem of the rows whose diagonal entry is positive, or of the others.
template <class T>
Subsystem select_by_sign(const Vector<T>& diagonal, bool positive) {
  const IndexMap& map = *diagonal.map();
  const char* label = "Cementite::BlockPreconditioner::signs";
  const auto marks = allocate_filled<Index>(map.context().space(), label, map.n_local() + 1);
  const T* d = diagonal.values().data();
  for_each(
      map.context().space(), label, map.n_owned(),
      KOKKOS_LAMBDA(Index i) { marks(i) = (d[i] > 0) == positive ? 1 : 0; });
  return select_marked(map, marks, 1);
}

}  // namespace

template <class T>
FieldMatrices::FieldMatrices(const CsrMatrix<T>& K) : pattern_(K.pattern()) {
  if (const auto dofs = DofHandlerAccess::handler_of(K.map())) {
    for (const FieldInfo& field : dofs->fields()) {
      names_.push_back(field.name);
      fields_.push_back(field_unknowns<T>(*dofs, field));
    }
  } else {
    for (const bool positive : {true, false}) {
      const Subsystem rows = select_by_sign(K.diagonal(), positive);
      if (rows.nodes->n_global() == 0) continue;
      names_.emplace_back(positive ? "the positive rows" : "the other rows");
      fields_.push_back(plain_unknowns<T>(rows));
    }
  }
  if (!pattern_->wider_map) return;
  for (Unknowns& field : fields_) {
    field.subsystem = with_ghosts_of(field.subsystem, *pattern_->wider_map, false);
  }
}

const Graph& FieldMatrices::graph(int row, int column) {
  const auto [place, is_new] = graphs_.try_emplace({row, column});
  if (is_new) place->second = node_graph(subsystem(row), subsystem(column), *pattern_);
  return place->second;
}

template <class T>
bool is_positive_on(const Subsystem& subsystem, const Vector<T>& diagonal) {
  const Index* positions = subsystem.positions.data();
  const T* d = diagonal.values().data();
  return first_where(
             *diagonal.map(), "Cementite::BlockPreconditioner::signs",
             KOKKOS_LAMBDA(Index i) { return positions[i] >= 0 && !(d[i] > 0); }) < 0;
}

double largest_entry(const IndexMap& rows, const BlockMatrix& A) {
  const GraphView graph = A.graph.view();
  const double* values = A.values.data();
  const int size = A.height * A.width;
  return max_over(
      rows, "Cementite::BlockPreconditioner::largest_entry", KOKKOS_LAMBDA(Index i) {
        double most = 0;
        for (GlobalIndex at = graph.begin(i) * size; at < graph.end(i) * size; ++at) {
          most = max(most, abs(values[at]));
        }
        return most;
      });
}

template bool is_positive_on(const Subsystem&, const Vector<float>&);
template bool is_positive_on(const Subsystem&, const Vector<double>&);
template FieldMatrices::FieldMatrices(const CsrMatrix<float>&);
template FieldMatrices::FieldMatrices(const CsrMatrix<double>&);

}  // namespace cementite::detail
