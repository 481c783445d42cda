// Converts the solvers' enumerations to and from strings. The tables are in the enumerators' order.

#include "cementite/fem/solvers/options.hpp"

#include <iterator>

#include "cementite/core/error.hpp"

namespace cementite {
namespace {

constexpr std::string_view solvers[] = {"auto",   "cg",     "direct",   "gmres",
                                        "fgmres", "minres", "bicgstab", "petsc"};
constexpr std::string_view preconditioners[] = {"auto", "none", "jacobi", "amg", "block"};

}  // namespace

std::string_view name(Solver solver) { return solvers[static_cast<int>(solver)]; }

std::string_view name(Preconditioning preconditioner) {
  return preconditioners[static_cast<int>(preconditioner)];
}

std::string_view name(Stop stop) {
  constexpr std::string_view names[] = {
      "tolerance", "rounding",   "iteration_limit", "stagnation", "breakdown",
      "singular",  "indefinite", "not_symmetric",   "not_finite", "ill_conditioned"};
  return names[static_cast<int>(stop)];
}

Solver parse_solver(std::string_view text) {
  for (int k = 0; k < std::ssize(solvers); ++k) {
    if (text == solvers[k]) return static_cast<Solver>(k);
  }
  throw InputError(detail::text("there is no solver '", text,
                                "'; choose auto, cg or direct, or else gmres, fgmres, minres, "
                                "bicgstab or petsc"));
}

Preconditioning parse_preconditioner(std::string_view text) {
  for (int k = 0; k < std::ssize(preconditioners); ++k) {
    if (text == preconditioners[k]) return static_cast<Preconditioning>(k);
  }
  throw InputError(detail::text("there is no preconditioner '", text,
                                "'; choose auto, none, jacobi, amg or block"));
}

}  // namespace cementite
