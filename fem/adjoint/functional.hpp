#pragma once

// A number that depends on parameters through a solve, as an optimiser or a Taylor test sees it.

#include "cementite/fem/adjoint/detail/sensitivities.hpp"
#include "cementite/fem/dofs/constraints.hpp"

namespace cementite {

class ShapeParameter;

namespace detail {

template <class... Parameters>
inline constexpr bool has_shape = (std::is_same_v<Parameters, ShapeParameter> || ...);

template <bool Moves, class... Parameters>
std::vector<std::shared_ptr<ParameterState>> states_of(const Parameters&... parameters) {
  static_assert(Moves || !has_shape<Parameters...>,
                "a functional with a ShapeParameter has the template argument true");
  std::vector<std::shared_ptr<ParameterState>> states;
  (states.push_back(SubjectAccess::state(parameters)), ...);
  return states;
}

struct FunctionalAccess;

}  // namespace detail

/// A functional's value and its gradient, at the parameters' values of that time.
class FunctionalGradient {
 public:
  /// The derivatives by one parameter, in the type of its values. Collective. Throws an InputError
  /// unless the functional names the parameter.
  template <class Parameter>
  [[nodiscard]] auto operator[](const Parameter& parameter) const {
    const Index offset = list_.offset_of(*detail::SubjectAccess::state(parameter));
    return detail::SubjectAccess::values_from(parameter, entries.values().data() + offset);
  }

  double value;
  Vector<double> entries;  ///< by all parameters, in the order of `Functional::parameters`

 private:
  friend class Functional;
  FunctionalGradient(double number, Vector<double> slopes, detail::ParameterList list)
      : value(number), entries(std::move(slopes)), list_(std::move(list)) {}

  detail::ParameterList list_;
};

/// The base of ReducedFunctional and EigenvalueFunctional. Each evaluation solves the problem for
/// the present values of the parameters, so no result can be stale. All calls are collective.
class Functional {
 public:
  Functional(const Functional&) = delete;
  Functional& operator=(const Functional&) = delete;
  virtual ~Functional() = default;

  /// These throw a SolverError if a solve fails or the result is not finite. They throw an
  /// InputError if no term reads a parameter, or one holds a plain view of a parameter's values.
  double value();
  [[nodiscard]] FunctionalGradient gradient();

  /// The entries of all parameters as one vector on the device.
  [[nodiscard]] Vector<double> parameters() const;
  void set_parameters(const Vector<double>& x);

  /// The same entries on the host of each part, one parameter after the other.
  [[nodiscard]] std::vector<double> parameter_list() const;

  /// Sets the parameters to such a list, and returns the value. Unless `slopes` is empty, it gets
  /// the gradient. This is the form of NLopt's objectives.
  double operator()(const std::vector<double>& x, std::vector<double>& slopes);

 protected:
  Functional(const ConstraintHandler& constraints,
             std::vector<std::shared_ptr<detail::ParameterState>> states);

  /// Returns the value, and adds the derivatives to `sums` unless that is null.
  virtual double evaluate(detail::Sensitivities* sums) = 0;

  /// Throws an InputError unless the term belongs to the problem's dof handler.
  void accept(const detail::Term& term) const;

  /// Throws an InputError unless these terms can be differentiated by the parameters.
  void check_terms(const std::vector<const detail::Term*>& terms) const;

  [[nodiscard]] const ConstraintHandler& constraints() const { return constraints_; }

 private:
  friend struct detail::FunctionalAccess;

  double checked_value(detail::Sensitivities* sums);
  [[nodiscard]] std::vector<double> listed(const Vector<double>& x) const;

  ConstraintHandler constraints_;
  detail::ParameterList list_;
};

namespace detail {

struct FunctionalAccess {
  static const ParameterList& list(const Functional& functional) { return functional.list_; }
};

}  // namespace detail

}  // namespace cementite
