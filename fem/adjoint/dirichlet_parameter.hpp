#pragma once

// The values of a Dirichlet condition as a parameter.

#include "cementite/fem/adjoint/detail/subject.hpp"
#include "cementite/fem/dofs/constraints.hpp"

namespace cementite {

namespace detail {

/// Its entries are the condition's table, [owned node][component].
class DirichletState final : public ParameterState {
 public:
  DirichletState(const ConstraintHandler& handler, const Dirichlet& condition);

  /// Copy between the entries and a vector of all dofs.
  void take_from(const Vector<double>& u, double* entries) const;
  [[nodiscard]] Vector<double> as_vector(const double* entries) const;

  [[nodiscard]] Index n_entries() const override { return own.extent_int(0); }
  void read(double* entries) const override;
  void write(const double* entries) override;
  [[nodiscard]] Seed seed() const override { return {Seed::dofs}; }
  void collect(const DeviceArray<double>& sums, double* entries) const override;

  ConstraintHandler constraints;

 private:
  std::size_t number_;       // of the condition in the handler
  DeviceArray<Index> dofs_;  // [entry]
};

}  // namespace detail

/// The value of each dof that a Dirichlet condition prescribes. A copy refers to the same
/// condition.
class DirichletParameter {
 public:
  /// Adds the condition, which gives the first values, to the handler. Collective. Throws as
  /// `ConstraintHandler::add` does, and an InputError for a function of time.
  DirichletParameter(const ConstraintHandler& constraints, const Dirichlet& condition)
      : state_(detail::make_subject<detail::DirichletState>(constraints, condition)) {}

  /// A vector of the handler's dofs that has the present values, and 0 in all other dofs.
  [[nodiscard]] Vector<double> values() const { return values_from(state_->own.data()); }

  /// Takes new values from the condition's dofs of u. Collective.
  void set(const Vector<double>& u);

 private:
  friend struct detail::SubjectAccess;

  [[nodiscard]] Vector<double> values_from(const double* entries) const {
    return state_->as_vector(entries);
  }

  std::shared_ptr<detail::DirichletState> state_;
};

}  // namespace cementite
