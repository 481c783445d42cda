#pragma once

// An eigenvalue of K x = lambda M x as a function of the parameters, with its gradient.

#include "cementite/fem/adjoint/detail/term.hpp"
#include "cementite/fem/adjoint/functional.hpp"
#include "cementite/fem/solvers/modes.hpp"

namespace cementite {

struct EigenvalueOptions {
  /// The value is the mean of `count` eigenvalues from the one numbered `first`; the lowest is 0.
  int first = 0;
  int count = 1;

  /// A gradient has the error of the modes, and not its square, so the tolerance is tighter.
  ModeOptions modes = {.rtol = 1e-8};
};

namespace detail {

/// The part of EigenvalueFunctional that is not a template.
class Eigenproblem : public Functional {
 public:
  /// The modes of the latest evaluation: all up to those of the value, and one more. Throws an
  /// InputError before the first.
  [[nodiscard]] const Modes& modes() const;

 protected:
  Eigenproblem(const ConstraintHandler& constraints, EigenvalueOptions options,
               std::vector<std::shared_ptr<ParameterState>> states);

  void add_term(Term term, bool to_mass);

 private:
  double evaluate(Sensitivities* sums) override;
  void require_gap(int below) const;

  EigenvalueOptions options_;
  std::vector<Term> stiffness_, mass_;
  std::optional<Modes> modes_;
};

}  // namespace detail

/// The mean of consecutive eigenvalues, from `lowest_modes`. A repeated eigenvalue has no gradient
/// by itself, so `gradient` throws an InputError unless all its copies are in the mean. It also
/// throws if an energy is not quadratic. The template argument is deduced as for ReducedFunctional.
/// @extends Eigenproblem
template <bool MovesNodes = false>
class EigenvalueFunctional final : public detail::Eigenproblem {
 public:
  template <detail::IsParameter... Parameters>
  EigenvalueFunctional(const ConstraintHandler& constraints, const EigenvalueOptions& options,
                       const Parameters&... named)
      : Eigenproblem(constraints, options, detail::states_of<MovesNodes>(named...)) {}

  template <detail::IsParameter... Parameters>
  explicit EigenvalueFunctional(const ConstraintHandler& constraints, const Parameters&... named)
      : EigenvalueFunctional(constraints, EigenvalueOptions{}, named...) {}

  /// Add the Hessian of a quadratic energy to K, or to M.
  template <class Dofs, class Rule, detail::Domain D, class Energy>
  void add_stiffness(const detail::BasicAssembler<Dofs, Rule, D>& assembler, const Energy& energy) {
    add_term(detail::make_term<detail::Form::energy, MovesNodes>(assembler, energy), false);
  }

  template <class Dofs, class Rule, detail::Domain D, class Energy>
  void add_mass(const detail::BasicAssembler<Dofs, Rule, D>& assembler, const Energy& energy) {
    add_term(detail::make_term<detail::Form::energy, MovesNodes>(assembler, energy), true);
  }
};

template <detail::IsParameter... Parameters>
EigenvalueFunctional(const ConstraintHandler&, const Parameters&...)
    -> EigenvalueFunctional<detail::has_shape<Parameters...>>;

template <detail::IsParameter... Parameters>
EigenvalueFunctional(const ConstraintHandler&, const EigenvalueOptions&, const Parameters&...)
    -> EigenvalueFunctional<detail::has_shape<Parameters...>>;

}  // namespace cementite
