// Implements Amg: checks that K suits multigrid, finds its nodes and near null space, and leaves
// the set-up and the cycle to a Hierarchy.

#include "cementite/fem/solvers/amg.hpp"

#include <iomanip>

#include "cementite/core/error.hpp"
#include "cementite/fem/solvers/multigrid/hierarchy.hpp"

namespace cementite {

using detail::text;

template <class T>
std::string detail::objection_to_amg(const LinearOperator<T>& K) {
  const auto dofs = DofHandlerAccess::handler_of(K.map());
  if (dofs && dofs->fields().size() > 1) return "K has several fields";
  if (dynamic_cast<const CsrMatrix<T>*>(&K)) return {};
  if (!dofs) return "K has neither entries nor a dof handler";
  const FieldInfo& field = dofs->fields()[0];
  if (!has_vertex_nodes(field)) return "K has no entries, and its field no nodes at the vertices";
  if (field.n_components > max_block) {
    return text("K has no entries, and its field more than ", max_block, " components");
  }
  return {};
}

namespace {

// Throws an InputError that names another preconditioner if multigrid cannot take K.
template <class T>
void require_suitable(const LinearOperator<T>& K) {
  if (const std::string objection = detail::objection_to_amg(K); !objection.empty()) {
    const auto dofs = detail::DofHandlerAccess::handler_of(K.map());
    const bool blocks = dofs && dynamic_cast<const CsrMatrix<T>*>(&K);
    throw InputError(text("multigrid cannot be used, since ", objection,
                          "; use the preconditioner ", blocks ? "block" : "jacobi"));
  }
}

// Groups K's dofs into nodes, by the field of K's dof handler or else by K's block size.
template <class T>
detail::Unknowns find_unknowns(const LinearOperator<T>& K, const std::vector<Vector<T>>& modes) {
  require_suitable(K);
  if (modes.size() > detail::max_block) {
    throw InputError(
        text("multigrid takes at most ", detail::max_block, " modes, but has ", modes.size()));
  }
  for (const Vector<T>& mode : modes) {
    detail::require_same_map(K.map(), mode.map(), "K and a mode for multigrid");
  }
  if (const auto dofs = detail::DofHandlerAccess::handler_of(K.map())) {
    if (detail::is_piola(dofs->fields()[0]) && !modes.empty()) {
      throw InputError("multigrid takes no modes for an edge or a face element; leave them out");
    }
    return detail::field_unknowns(*dofs, dofs->fields()[0], modes);
  }
  const int block_size = static_cast<const CsrMatrix<T>&>(K).pattern()->block_size;
  return detail::plain_unknowns(
      detail::select_all(*K.map(), block_size > detail::max_block ? 1 : block_size), modes);
}

}  // namespace

template <class T>
struct Amg<T>::State {
  std::shared_ptr<const IndexMap> map;
  detail::Hierarchy<T> hierarchy;
  AmgOptions options;
  detail::Referents referents;
};

template <class T>
Amg<T>::Amg(const LinearOperator<T>& K, const AmgOptions& options,
            const std::vector<Vector<T>>& modes)
    : state_(std::make_shared<State>(
          State{K.map(), {find_unknowns(K, modes), options}, options, {{&K, "K"}}})) {
  state_->hierarchy.update(K);
}

template <class T>
void Amg<T>::apply(const Vector<T>& r, Vector<T>& z) const {
  state_->referents.require_alive("multigrid");
  detail::check_vectors(state_->map, r, z);
  state_->hierarchy.apply(r, z);
}

template <class T>
void Amg<T>::update(const LinearOperator<T>& K) {
  detail::require_same_map(state_->map, K.map(), "K and the K that multigrid was made for");
  require_suitable(K);
  state_->referents = {{&K, "K"}};
  state_->hierarchy.update(K);
}

template <class T>
std::string Amg<T>::description() const {
  const std::size_t n_levels = level_sizes().size();
  const std::string levels = text(n_levels, n_levels == 1 ? " level, " : " levels, ");
  return text(state_->hierarchy.has_auxiliary_spaces() ? "auxiliary-space AMG ("
              : state_->hierarchy.coarsens_order()     ? "p-multigrid and AMG (" + levels
                                                       : "AMG (" + levels,
              "complexity ", std::fixed, std::setprecision(2), operator_complexity(),
              state_->options.single_precision ? ", single precision)" : ")");
}

template <class T>
std::vector<GlobalIndex> Amg<T>::level_sizes() const {
  return state_->hierarchy.level_sizes();
}

template <class T>
double Amg<T>::operator_complexity() const {
  return state_->hierarchy.operator_complexity();
}

template std::string detail::objection_to_amg(const LinearOperator<float>&);
template std::string detail::objection_to_amg(const LinearOperator<double>&);
template class Amg<float>;
template class Amg<double>;

}  // namespace cementite
