#pragma once

// A term of the equations or of an objective, with its assembler and its function erased.

#include <functional>

#include "cementite/fem/adjoint/detail/contraction.hpp"

namespace cementite::detail {

struct Term {
  DofHandlerBase dofs;
  bool is_energy;

  /// The leases of the views that the function holds.
  std::function<std::vector<const Lease*>()> leases;

  /// Adds the derivatives of the integral, or of dot(adjoint, r), to the seed's sums.
  std::function<void(const Vector<double>& u, const Vector<double>& adjoint, const Seed&)> contract;

  /// Adds the residual at u to r, and the tangent to K unless that is null. Empty for an integrand.
  std::function<void(const Vector<double>& u, CsrMatrix<double>* K, Vector<double>& r)> add = {};

  [[nodiscard]] bool reads(const Subject& subject) const {
    return std::ranges::count(leases(), &subject) > 0;
  }
};

template <Form Kind, class Function>
auto routine_at(const Function& function, const Vector<double>& u) {
  if constexpr (Kind == Form::energy) {
    return from_energy(function, u);
  } else {
    return from_residual(function, u);
  }
}

template <Form Kind, bool Moves, class Dofs, class Rule, Domain D, class Function>
Term make_term(const BasicAssembler<Dofs, Rule, D>& assembler, const Function& function) {
  constexpr Reach reach = Moves ? Reach::coordinates : Reach::fields;
  Term term{assembler.dof_handler(), Kind == Form::energy,
            [function] { return leases_copied_by([&] { static_cast<void>(Function(function)); }); },
            [assembler, function](const Vector<double>& u, const Vector<double>& adjoint,
                                  const Seed& seed) {
              contract_term<Kind, reach>(assembler, function, u.view(), adjoint.view(), seed);
            }};
  if constexpr (Kind != Form::integrand) {
    term.add = [assembler, function](const Vector<double>& u, CsrMatrix<double>* K,
                                     Vector<double>& r) {
      if (K != nullptr) return assembler.add(routine_at<Kind>(function, u), *K, r);
      assembler.add(routine_at<Kind>(function, u), r);
    };
  }
  return term;
}

}  // namespace cementite::detail
