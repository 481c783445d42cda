// Implements FieldAmg, a Hierarchy on one field of a matrix that the user keeps.

#include "cementite/core/error.hpp"
#include "cementite/fem/solvers/block_preconditioner.hpp"
#include "cementite/fem/solvers/blocks/field_matrices.hpp"
#include "cementite/fem/solvers/multigrid/hierarchy.hpp"

namespace cementite {

template <class T>
struct FieldAmg<T>::State {
  const LinearOperator<T>& A;
  std::shared_ptr<const IndexMap> map;
  std::string field;
  detail::Subsystem rows;
  detail::Hierarchy<T> hierarchy;
  detail::Referents referents{{&A, "the matrix"}};
};

template <class T>
FieldAmg<T>::FieldAmg(const LinearOperator<T>& A, const std::string& field,
                      const AmgOptions& options) {
  const auto dofs = detail::DofHandlerAccess::handler_of(A.map());
  if (!dofs || !dynamic_cast<const CsrMatrix<T>*>(&A)) {
    throw InputError("FieldAmg needs a CsrMatrix of a dof handler; use Amg for any other operator");
  }
  const detail::Unknowns unknowns = detail::field_unknowns<T>(*dofs, dofs->field(field));
  state_ = std::make_shared<State>(A, A.map(), field, unknowns.subsystem,
                                   detail::Hierarchy<T>(unknowns, options));
  FieldAmg::update(A);
}

template <class T>
void FieldAmg<T>::apply(const Vector<T>& r, Vector<T>& z) const {
  state_->referents.require_alive("FieldAmg");
  detail::check_vectors(state_->map, r, z);
  z.fill(0);
  state_->hierarchy.apply(r, z);
}

template <class T>
void FieldAmg<T>::update(const LinearOperator<T>& /*K*/) {
  state_->referents.require_alive("FieldAmg");
  detail::require_same_map(state_->map, state_->A.map(), "FieldAmg and its matrix");
  if (!detail::is_positive_on(state_->rows, state_->A.diagonal())) {
    throw InputError(detail::text("FieldAmg needs a positive diagonal on the field '",
                                  state_->field,
                                  "'; give it a matrix with such a block, as a mass matrix has"));
  }
  state_->hierarchy.update(state_->A);
}

template <class T>
std::string FieldAmg<T>::description() const {
  return "AMG";
}

template class FieldAmg<float>;
template class FieldAmg<double>;

}  // namespace cementite
