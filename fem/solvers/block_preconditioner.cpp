// Splits K by fields, and builds an AMG hierarchy or a diagonal Schur complement for each.

#include "cementite/fem/solvers/block_preconditioner.hpp"

#include <vector>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/multigrid/hierarchy.hpp"

namespace cementite {
namespace detail {
namespace {

// Returns whether the diagonal is positive in all rows of the subsystem.
template <class T>
bool is_positive_on(const Subsystem& subsystem, const Vector<T>& diagonal) {
  const Index* positions = subsystem.positions.data();
  const T* d = diagonal.values().data();
  return first_where(
             *diagonal.map(), "Cementite::BlockPreconditioner::signs",
             KOKKOS_LAMBDA(Index i) { return positions[i] >= 0 && !(d[i] > 0); }) < 0;
}

// Returns the subsystem of the rows whose diagonal entry is positive.
template <class T>
Subsystem select_positive(const Vector<T>& diagonal) {
  const IndexMap& map = *diagonal.map();
  const char* label = "Cementite::BlockPreconditioner::signs";
  const auto marks = allocate_filled<Index>(map.context().space(), label, map.n_local() + 1);
  const T* d = diagonal.values().data();
  for_each(
      map.context().space(), label, map.n_owned(),
      KOKKOS_LAMBDA(Index i) { marks(i) = d[i] > 0 ? 1 : 0; });
  return select_marked(map, marks, 1);
}

// Returns 1 / (|K_ii| + sum_j K_ij^2 / K_jj) in each row i outside the subsystems `parts`, where j
// runs over the subsystems' dofs. The subsystems' own rows get 0.
template <class T>
Vector<T> inverse_schur_diagonal(const CsrMatrix<T>& K, const Vector<T>& diagonal,
                                 const std::vector<Subsystem>& parts) {
  const IndexMap& map = *K.pattern()->column_map();
  const ExecutionSpace& space = map.context().space();
  const char* label = "Cementite::BlockPreconditioner::schur";
  const auto inverses = allocate_filled<double>(space, label, map.n_local());
  const T* d = diagonal.values().data();
  for (const Subsystem& subsystem : parts) {
    const Index* dofs = subsystem.dofs.data();
    for_each(
        space, label, subsystem.size(),
        KOKKOS_LAMBDA(Index k) { inverses(dofs[k]) = 1.0 / d[dofs[k]]; });
  }
  map.update_ghosts(inverses);
  Vector<T> result(K.map());
  const auto weights = result.view();
  const MatrixView<const T> A = K.view();
  for_each(
      space, label, map.n_owned(), KOKKOS_LAMBDA(Index row) {
        if (inverses(row) != 0) return;
        const int b = A.pattern.block_size;
        double sum = abs(d[row]);
        for (auto at = A.pattern.offset(row / b); at < A.pattern.offset(row / b + 1); ++at) {
          for (int c = 0; c < b; ++c) {
            const double entry = A.values[(at * b + row % b) * b + c];
            sum += entry * entry * inverses(A.pattern.columns[at] * b + c);
          }
        }
        weights[row] = static_cast<T>(sum > 0 ? 1 / sum : 1);
      });
  return result;
}

// Computes z = weights * r, entry by entry.
template <class T>
void scale(const Vector<T>& weights, const Vector<T>& r, Vector<T>& z) {
  const auto w = weights.view();
  const auto from = r.view();
  const auto to = z.view();
  for_each(
      z.context().space(), "Cementite::BlockPreconditioner::scale", z.size(),
      KOKKOS_LAMBDA(Index i) { to[i] = w[i] * from[i]; });
}

}  // namespace
}  // namespace detail

template <class T>
struct BlockPreconditioner<T>::State {
  struct Block {
    std::string name;
    detail::Unknowns unknowns;
    std::optional<detail::Hierarchy<T>> hierarchy = std::nullopt;  // if the diagonal is positive
  };

  Vector<T> weights;  // the inverse Schur diagonal; first, to keep Kokkos alive for the rest
  AmgOptions options;
  std::vector<Block> blocks = {};
};

template <class T>
BlockPreconditioner<T>::BlockPreconditioner(const LinearOperator<T>& K, const AmgOptions& options)
    : state_(std::make_shared<State>(State{Vector<T>(K.map()), options})) {
  if (const auto dofs = detail::DofHandlerAccess::handler_of(K.map())) {
    for (const FieldInfo& field : dofs->fields()) {
      state_->blocks.push_back({field.name, detail::field_unknowns<T>(*dofs, field)});
    }
  } else {
    state_->blocks.push_back(
        {"the positive rows", detail::plain_unknowns<T>(detail::select_positive(K.diagonal()))});
  }
  BlockPreconditioner::update(K);
}

template <class T>
void BlockPreconditioner<T>::update(const LinearOperator<T>& K) {
  detail::require_same_map(state_->weights.map(), K.map(),
                           "K and the K that the preconditioner was made for");
  const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K);
  if (!matrix) {
    throw InputError(
        "the block preconditioner needs the entries of a CsrMatrix, which this operator does not "
        "have; assemble a matrix, or use the preconditioner jacobi");
  }
  const Vector<T> diagonal = K.diagonal();
  std::vector<detail::Subsystem> positive;
  for (auto& block : state_->blocks) {
    if (!detail::is_positive_on(block.unknowns.subsystem, diagonal)) {
      block.hierarchy.reset();
      continue;
    }
    positive.push_back(block.unknowns.subsystem);
    if (block.hierarchy) {
      block.hierarchy->update(K);
    } else {
      block.hierarchy.emplace(K, block.unknowns, state_->options);
    }
  }
  state_->weights = detail::inverse_schur_diagonal(*matrix, diagonal, positive);
}

template <class T>
void BlockPreconditioner<T>::apply(const Vector<T>& r, Vector<T>& z) const {
  detail::check_vectors(state_->weights.map(), r, z);
  detail::scale(state_->weights, r, z);
  for (const auto& block : state_->blocks) {
    if (block.hierarchy) block.hierarchy->apply(r, z);
  }
}

template <class T>
std::string BlockPreconditioner<T>::description() const {
  std::string parts;
  for (const auto& block : state_->blocks) {
    parts += detail::text(parts.empty() ? "" : ", ", block.hierarchy ? "AMG" : "a Schur diagonal",
                          " on ", block.name);
  }
  return "a block preconditioner (" + parts + ")";
}

template class BlockPreconditioner<float>;
template class BlockPreconditioner<double>;

}  // namespace cementite
