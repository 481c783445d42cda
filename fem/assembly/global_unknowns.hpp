#pragma once

// Unknowns that belong to no node, such as a multiplier or a macroscopic strain, and the routines
// that differentiate with respect to them.

#include <memory>
#include <utility>

#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/assembly/autodiff/border_terms.hpp"
#include "cementite/fem/assembly/automatic.hpp"
#include "cementite/fem/linalg/border.hpp"

namespace cementite {

/// M unknowns g, with as many equations s(u, g) = 0, which `Newton::set_globals` adds to a problem.
/// Each may couple to all dofs, at the cost of two vectors. All parts hold the same numbers, on the
/// host. A copy refers to the same unknowns. An index out of range throws an InputError.
template <int M>
class GlobalUnknowns {
 public:
  /// The unknowns start at 0.
  explicit GlobalUnknowns(const DofHandlerBase& dofs)
      : border_(std::make_shared<detail::Border<double>>(dofs.map(), M)) {}

  double& operator[](int k) { return border_->values[checked(k)]; }
  double operator[](int k) const { return border_->values[checked(k)]; }

  [[nodiscard]] Vec<M> values() const {
    Vec<M> g{};
    for (int k = 0; k < M; ++k) g[k] = border_->values[k];
    return g;
  }

  /// s_k, and the derivatives dr/dg_k, ds_k/du and ds_k/dg_l. An assembler overwrites or adds to
  /// them along with r and K. Terms that are no integrals can be added by hand.
  double& residual(int k) { return border_->residuals[checked(k)]; }
  Vector<double>& column(int k) { return border_->columns[checked(k)]; }
  Vector<double>& row(int k) { return border_->rows[checked(k)]; }
  double& tangent(int k, int l) { return border_->block(checked(k), checked(l)); }

  /// For the library's own use.
  [[nodiscard]] const std::shared_ptr<detail::Border<double>>& border() const { return border_; }

 private:
  static int checked(int k) {
    if (k >= 0 && k < M) return k;
    throw InputError(
        detail::text("there is no global unknown ", k, " among ", M, "; count from 0"));
  }

  std::shared_ptr<detail::Border<double>> border_;
};

namespace detail {

/// What from_energy and from_residual return for global unknowns. It stays on the host, and makes
/// the routines for the device from the values that the unknowns have at each assembly.
template <class AtGlobals>
struct BorderedRoutine {
  static constexpr int n = AtGlobals::size;

  AtGlobals function;
  VectorView<const double> u;
  GlobalUnknowns<n> globals;

  [[nodiscard]] AtGlobals current() const {
    AtGlobals copy = function;
    copy.g = globals.values();
    return copy;
  }

  [[nodiscard]] auto at_global_unknowns() const {
    if constexpr (AtGlobals::is_energy) {
      return EnergyRoutine<AtGlobals, double>{current(), u};
    } else {
      return ResidualRoutine<AtGlobals, double>{current(), u};
    }
  }

  template <class Dofs, class Rule, Domain D>
  void assemble_border(const BasicAssembler<Dofs, Rule, D>& assembler, bool tangent, bool residual,
                       bool overwrite) const {
    Border<double>& border = *globals.border();
    if (tests_energies && !border.solved_for) {
      throw InputError(
          "a routine has global unknowns that Newton's method does not solve for; pass them to "
          "its set_globals, or make fixed values members of the routine");
    }
    const auto sums =
        integrate_equations<Dofs, Rule, D>(AssemblerAccess::plans(assembler), current(), u);
    for (int k = 0; k < n && residual; ++k) {
      border.residuals[k] = (overwrite ? 0 : border.residuals[k]) + sums[k * (n + 1) + n];
    }
    if (!tangent) return;
    if (overwrite) border.clear_tangent();
    Vector<double> terms(border.rows[0].map());
    const bool was_testing = std::exchange(tests_energies, false);  // the residual has that test
    for (int k = 0; k < n; ++k) {
      for (int l = 0; l < n; ++l) border.block(k, l) += sums[k * (n + 1) + l];
      assembler.assemble(EnergyRoutine<BorderRow<AtGlobals>, double>{{current(), k}, u}, terms);
      axpby(1, terms, 1, border.rows[k]);
      if constexpr (!AtGlobals::is_energy) {
        assembler.assemble(ResidualRoutine<BorderColumn<AtGlobals>, double>{{current(), k}, u},
                           terms);
      }
      axpby(1, terms, 1, border.columns[k]);
    }
    tests_energies = was_testing;
  }
};

}  // namespace detail

/// `from_energy` for an energy whose `operator()(cell, qp, u, g) const` also takes the global
/// unknowns, as a Vec. Their equations are the derivatives of the total energy.
template <class Energy, int M>
detail::BorderedRoutine<detail::EnergyAtGlobals<Energy, M>> from_energy(
    const Energy& energy, const Vector<double>& u, const GlobalUnknowns<M>& globals) {
  return {{energy, {}}, u.view(), globals};
}

/// `from_residual` for a residual with `operator()(cell, qp, u, g, fe, ge) const`. It adds the
/// point's terms of global equation k to `ge[k]`, including the factor dV.
template <class Residual, int M>
detail::BorderedRoutine<detail::ResidualAtGlobals<Residual, M>> from_residual(
    const Residual& residual, const Vector<double>& u, const GlobalUnknowns<M>& globals) {
  return {{residual, {}}, u.view(), globals};
}

/// `integrand_of` for a function of `(cell, qp, u, g)`. It keeps the values that g has now.
template <class Function, int M>
auto integrand_of(const Function& function, const Vector<double>& u,
                  const GlobalUnknowns<M>& globals) {
  return integrand_of(detail::EnergyAtGlobals<Function, M>{function, globals.values()}, u);
}

}  // namespace cementite
