#include "cementite/fem/solvers/options.hpp"

#include "cementite/core/error.hpp"

namespace cementite {

std::string_view name(Solver solver) {
  constexpr std::string_view names[] = {"auto", "cg", "direct"};
  return names[static_cast<int>(solver)];
}

Solver parse_solver(std::string_view text) {
  for (const Solver solver : {Solver::automatic, Solver::cg, Solver::direct}) {
    if (text == name(solver)) return solver;
  }
  throw InputError(detail::text("there is no solver '", text, "'; choose auto, cg or direct"));
}

}  // namespace cementite
