// Orders the fields of K, and applies their inverses one by one, with back substitution between
// them in the triangular form.

#include "cementite/fem/solvers/block_preconditioner.hpp"

#include <algorithm>
#include <numeric>

#include "cementite/core/error.hpp"
#include "cementite/fem/solvers/blocks/block_inverse.hpp"

namespace cementite {
namespace detail {
namespace {

template <class T>
void copy_with_sign(const Subsystem& rows, int sign, const T* from, T* to) {
  for_each(
      rows.nodes->context().space(), "Cementite::BlockPreconditioner::sign", rows.size(),
      KOKKOS_LAMBDA(Index i) { to[i] = sign < 0 ? -from[i] : from[i]; });
}

// Returns the number of each block's field. Throws an InputError unless each field has one block.
template <class T>
std::vector<int> named_order(const FieldMatrices& fields,
                             const std::vector<FieldBlock<T>>& blocks) {
  const auto& dofs = DofHandlerAccess::handler_of(fields.pattern()->map);
  if (!dofs) throw InputError("blocks are named by their fields, but K has no dof handler");
  std::vector<int> order;
  order.reserve(blocks.size());
  for (const FieldBlock<T>& block : blocks) {
    order.push_back(static_cast<int>(&dofs->field(block.field) - dofs->fields().data()));
  }
  for (int k = 0; k < fields.count(); ++k) {
    if (const auto count = std::ranges::count(order, k); count != 1) {
      throw InputError(text("the field '", fields.name(k), "' has ", count,
                            " blocks in the preconditioner; name each field once"));
    }
  }
  return order;
}

// A Schur complement comes after the fields whose elimination makes it.
template <class T>
std::vector<int> chosen_order(const BlockSetUp<T>& set_up) {
  std::vector<int> order(set_up.fields.count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(
      order, [&](int k) { return set_up.positive[k] && set_up.velocity[k] < 0; });
  return order;
}

}  // namespace
}  // namespace detail

template <class T>
struct BlockPreconditioner<T>::State {
  struct Field {
    detail::BlockInverse<T> chosen;
    DeviceArray<T> load, solution;  // by position; the solution has room for the ghosts
    std::shared_ptr<Preconditioner<T>> given = nullptr;
    int sign = 1;
    // The blocks of K that couple the field's rows to later fields, with the numbers of those.
    std::vector<std::pair<int, detail::CycleMatrix>> couplings = {};
  };

  std::shared_ptr<const IndexMap> map;  // first, to keep Kokkos alive for the rest
  BlockForm form;
  std::vector<FieldBlock<T>> blocks;
  AmgOptions options;
  std::optional<detail::FieldMatrices> matrices = std::nullopt;
  std::vector<Field> fields = {};
  std::vector<int> order = {};          // of elimination; empty while a set-up is incomplete
  std::vector<Vector<T>> vectors = {};  // the argument and the result of a given inverse

  void take_pattern(const CsrMatrix<T>& K) {
    const ExecutionSpace& space = K.context().space();
    const char* label = "Cementite::BlockPreconditioner::vector";
    fields.clear();
    const detail::FieldMatrices& split = matrices.emplace(K);
    for (int k = 0; k < split.count(); ++k) {
      const detail::Subsystem& rows = split.subsystem(k);
      fields.push_back(
          {{k, options},
           detail::allocate<T>(space, label, rows.size()),
           detail::allocate<T>(space, label, GlobalIndex{rows.nodes->n_local()} * rows.width)});
    }
  }

  void set_up(const LinearOperator<T>& given_K) {
    const auto* K = dynamic_cast<const CsrMatrix<T>*>(&given_K);
    if (!K) {
      throw InputError(
          "the block preconditioner needs the entries of a CsrMatrix, which this operator does not "
          "have; assemble a matrix, or use the preconditioner jacobi");
    }
    order.clear();
    if (!matrices || matrices->pattern() != K->pattern()) take_pattern(*K);
    const bool diagonal = form == BlockForm::diagonal;
    detail::BlockSetUp<T> shared(*K, *matrices, diagonal);
    const std::vector<int> sequence =
        blocks.empty() ? detail::chosen_order(shared) : detail::named_order(*matrices, blocks);
    for (std::size_t at = 0; at < sequence.size(); ++at) {
      const int k = sequence[at];
      Field& field = fields[k];
      if (!blocks.empty()) field.given = blocks[at].inverse;
      if (field.given) {
        vectors.resize(2, Vector<T>(map));
      } else {
        field.chosen.update(shared);
      }
      field.couplings.clear();
      if (diagonal) continue;
      field.sign = !field.given         ? field.chosen.sign()
                   : shared.positive[k] ? 1
                                        : detail::schur_sign(shared, k);
      for (std::size_t later = at + 1; later < sequence.size(); ++later) {
        const detail::BlockMatrix& block = shared.block(k, sequence[later]);
        const double unit = detail::largest_entry(*matrices->subsystem(k).nodes, block);
        if (!(unit > 0)) continue;
        field.couplings.emplace_back(
            sequence[later],
            detail::CycleMatrix(K->context().space(), block, std::is_same_v<T, float>, unit));
      }
    }
    order = sequence;
  }

  // Sets the field's solution to its inverse times its load.
  void invert(const Field& field, const detail::Subsystem& rows) {
    T* solution = field.solution.data();
    if (field.given) {
      vectors[0].fill(0);
      detail::scatter(rows, field.load.data(), vectors[0].view().data);
      field.given->apply(vectors[0], vectors[1]);
      detail::gather(rows, vectors[1].values().data(), solution);
    }
    detail::copy_with_sign(
        rows, field.sign, field.given ? solution : field.chosen.apply(field.load.data()), solution);
  }
};

template <class T>
BlockPreconditioner<T>::BlockPreconditioner(const LinearOperator<T>& K, const AmgOptions& options)
    : BlockPreconditioner(K, BlockForm::diagonal, {}, options) {}

template <class T>
BlockPreconditioner<T>::BlockPreconditioner(const LinearOperator<T>& K, BlockForm form,
                                            std::vector<FieldBlock<T>> blocks,
                                            const AmgOptions& options)
    : state_(std::make_shared<State>(State{K.map(), form, std::move(blocks), options})) {
  state_->set_up(K);
}

template <class T>
void BlockPreconditioner<T>::update(const LinearOperator<T>& K) {
  detail::require_same_map(state_->map, K.map(),
                           "K and the K that the preconditioner was made for");
  for (const FieldBlock<T>& block : state_->blocks) {
    if (block.inverse) block.inverse->update(K);
  }
  state_->set_up(K);
}

template <class T>
void BlockPreconditioner<T>::apply(const Vector<T>& r, Vector<T>& z) const {
  detail::check_vectors(state_->map, r, z);
  if (state_->order.empty() && state_->map->n_global() > 0) {
    throw InputError(
        "the block preconditioner's last update failed; update it again before its use");
  }
  const detail::FieldMatrices& matrices = state_->matrices.value();
  detail::VectorAccess::origin(z) = detail::Origin{};
  for (auto k = state_->order.rbegin(); k != state_->order.rend(); ++k) {
    const auto& field = state_->fields[*k];
    const detail::Subsystem& rows = matrices.subsystem(*k);
    detail::gather(rows, r.values().data(), field.load.data());
    for (const auto& [later, coupling] : field.couplings) {
      coupling.multiply(*matrices.subsystem(later).nodes, state_->fields[later].solution,
                        detail::Update<T>{.y = field.load.data(), .keep = 1, .factor = -1});
    }
    state_->invert(field, rows);
    detail::scatter(rows, field.solution.data(), z.values().data());
  }
}

template <class T>
std::string BlockPreconditioner<T>::description() const {
  std::string parts;
  for (const int k : state_->order) {
    const auto& field = state_->fields[k];
    parts += detail::text(parts.empty() ? "" : ", ",
                          field.given ? field.given->description() : field.chosen.description(),
                          " on ", state_->matrices.value().name(k));
  }
  const bool diagonal = state_->form == BlockForm::diagonal;
  return detail::text("a block", diagonal ? "" : "-triangular", " preconditioner (", parts, ")");
}

template class BlockPreconditioner<float>;
template class BlockPreconditioner<double>;

}  // namespace cementite
