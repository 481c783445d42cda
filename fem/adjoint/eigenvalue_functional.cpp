// For a mode x with xᵀ M x = 1, the derivative of its eigenvalue is xᵀ (K' - lambda M') x. The sum
// of these over an eigenspace does not depend on the basis.

#include "cementite/fem/adjoint/eigenvalue_functional.hpp"

#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/linalg/vector_arithmetic.hpp"

namespace cementite::detail {
namespace {

CsrMatrix<double> hessian_of(const std::vector<Term>& terms, const ConstraintHandler& constraints) {
  auto A = allocate_matrix(constraints.dof_handler(), constraints);
  const Vector<double> zero(A.map());
  Vector<double> r(A.map());
  for (const Term& term : terms) term.add(zero, &A, r);
  return A;
}

// The terms are differentiated as residuals at x, which must therefore equal A x.
void require_quadratic(const std::vector<Term>& terms, const CsrMatrix<double>& A,
                       const Vector<double>& x) {
  Vector<double> r = -(A * x);
  for (const Term& term : terms) term.add(x, nullptr, r);
  const Vector<double> diagonal = A.diagonal();
  if (norm(r) <= 1e-11 * std::max(maximum(diagonal), -minimum(diagonal)) * norm(x)) return;
  throw InputError(
      "an energy of the eigenproblem is not quadratic in u; linearise it, and leave out loads");
}

}  // namespace

Eigenproblem::Eigenproblem(const ConstraintHandler& constraints, EigenvalueOptions options,
                           std::vector<std::shared_ptr<ParameterState>> states)
    : Functional(constraints, std::move(states)), options_(std::move(options)) {
  if (options_.first >= 0 && options_.count >= 1) return;
  throw InputError(text("first is ", options_.first, " and count is ", options_.count,
                        ", but they must be at least 0 and 1"));
}

const Modes& Eigenproblem::modes() const {
  if (!modes_) throw InputError("the functional has no modes yet; ask for its value first");
  return *modes_;
}

void Eigenproblem::add_term(Term term, bool to_mass) {
  accept(term);
  (to_mass ? mass_ : stiffness_).push_back(std::move(term));
}

// The error of a mode is about rtol over the relative gap to the other eigenvalues.
void Eigenproblem::require_gap(int below) const {
  if (below < 0) return;
  const std::vector<double>& values = modes_->eigenvalues;
  const double size = std::max(std::abs(values[below + 1]), 1e-3 * values.back());
  if (values[below + 1] - values[below] > std::min(1e4 * options_.modes.rtol, 1e-2) * size) return;
  throw InputError(
      text("the eigenvalues ", below, " and ", below + 1, " are both ", values[below],
           ", so that neither has a gradient; set first and count to take their mean"));
}

double Eigenproblem::evaluate(Sensitivities* sums) {
  if (stiffness_.empty() || mass_.empty()) {
    throw InputError("an eigenproblem needs terms from both add_stiffness and add_mass");
  }
  std::vector<const Term*> terms;
  for (const auto* list : {&stiffness_, &mass_}) {
    for (const Term& term : *list) terms.push_back(&term);
  }
  if (sums != nullptr) check_terms(terms);
  const CsrMatrix<double> K = hessian_of(stiffness_, constraints());
  const CsrMatrix<double> M = hessian_of(mass_, constraints());
  const int end = options_.first + options_.count;
  modes_ = lowest_modes(constraints(), K, M, end + 1, options_.modes);
  if (sums != nullptr) {
    require_gap(options_.first - 1);
    require_gap(end - 1);
  }
  const double share = 1.0 / options_.count;
  double mean = 0;
  for (int k = options_.first; k < end; ++k) {
    const double eigenvalue = modes_->eigenvalues[k];
    mean += share * eigenvalue;
    if (sums == nullptr) continue;
    const Vector<double> x = modes_->vectors.column(k);
    require_quadratic(stiffness_, K, x);
    require_quadratic(mass_, M, x);
    for (const Term& term : stiffness_) sums->add(term, x, x, share);
    for (const Term& term : mass_) sums->add(term, x, x, -share * eigenvalue);
  }
  return mean;
}

}  // namespace cementite::detail
