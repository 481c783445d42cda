#pragma once

// What the terms of a ReducedFunctional know of the step that is being solved.

#include "cementite/fem/adjoint/detail/subject.hpp"
#include "cementite/fem/assembly/automatic.hpp"

namespace cementite {

namespace detail {

/// Its own array has the time, the step's length and the step's number.
class StepState final : public Subject {
 public:
  explicit StepState(const DofHandlerBase& dofs) : previous(dofs.map()) {
    allocate_own(dofs.context(), 3);
  }

  [[nodiscard]] const void* viewed() const override { return view.data; }

  Vector<double> previous;
  VectorView<const double> view = std::as_const(previous).view();
};

}  // namespace detail

/// A member of a term, from `ReducedFunctional::step`.
class StepView {
 public:
  /// For the library's own use.
  explicit StepView(detail::StepState& state)
      : previous_(state.view), clock_(state.own.data()), id_(state.id), hold_(state) {}

  /// The time, or the load factor, at the end of the step; the step's length; and its number, from
  /// 1. Only a kernel may call these.
  [[nodiscard]] CEMENTITE_INLINE double time() const { return clock_[0]; }
  [[nodiscard]] CEMENTITE_INLINE double dt() const { return clock_[1]; }
  [[nodiscard]] CEMENTITE_INLINE int number() const { return static_cast<int>(clock_[2]); }

  /// A field of the solution at the start of the step. The result may be in dual numbers.
  template <class Point, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto previous_value(const Point& qp,
                                                     detail::FieldIndex<F> f = {}) const {
    using Field = decltype(variables<F>(context_of(qp)));
    return detail::as_subject(qp, id_, Field::value, qp.function_value(previous_, f));
  }

  template <class Point, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto previous_gradient(const Point& qp,
                                                        detail::FieldIndex<F> f = {}) const {
    using Field = decltype(variables<F>(context_of(qp)));
    return detail::as_subject(qp, id_, Field::gradient, qp.function_gradient(previous_, f));
  }

 private:
  template <int F, class E>
  CEMENTITE_INLINE static detail::FieldVariables<detail::CellOf<E>, F> variables(
      const detail::CellContext<E>&) {
    return {};
  }

  VectorView<const double> previous_;
  const double* clock_;
  int id_;
  detail::ViewHold hold_;
};

}  // namespace cementite
