// Curl-curl plus mass, with Nedelec elements.

#include <cementite/fem/dofs/field_dofs.hpp>
#include <cementite/fem/physics/curl_curl.hpp>

#include "reassembly.hpp"

namespace benchmark {
namespace {

// As a user writes it, with nothing declared.
struct PlainCurlCurl {
  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += dot(qp.shape_curl(i), qp.shape_curl(j)) * qp.dV();
          Ke(i, j) += dot(qp.shape_value(i), qp.shape_value(j)) * qp.dV();
        }
      }
    }
  }
};

// The constant field e_x has no curl, so its energy is the volume. Tetrahedra also hold the
// rotation (-y, x, 0), whose curl is 2 e_z. Distorted hexahedra of order 1 do not.
double check_energies(const std::string& what, const DofHandlerBase& dofs,
                      const CsrMatrix<double>& K) {
  const bool rotates = dofs.grid().shape() == Shape::tetrahedron;
  auto u = allocate_vector(dofs), product = u;
  interpolate(
      dofs, "E",
      [=](const Vec<3>& x) {
        return rotates ? Vec<3>{1 - x[1], x[0], 0} : Vec<3>{1, 0, 0};
      },
      u);
  K.apply(u, product);
  const double exact = cube_volume * (rotates ? 1 + 4 + 2.0 / 3 : 1);
  return checked(what + ": the energy", std::abs(dot(u, product) / exact - 1), 1e-9);
}

template <class Routine>
void reassemble_edges(const Bench& bench, const Problem& problem, const std::string& variant,
                      const Routine& routine) {
  if (!bench.wanted(problem.name, variant)) return;
  const Shape shape = problem.tetrahedra ? Shape::tetrahedron : Shape::hexahedron;
  const Grid<AnyCell<3>> grid(make_cube(bench, shape, bench.boxes(problem.boxes), false));
  reset_peak_memory();
  const DofHandler dofs(grid, Field{"E", AnyNedelec{problem.order}});
  auto K = allocate_matrix(dofs);
  const Assembler assembler(dofs);
  assembler.assemble(routine, K);
  Measurement m{problem.name, variant};
  m.peak_bytes = peak_memory();
  m.error = check_energies(m.name + " " + variant, dofs, K);
  set_limits(m, dofs, K, assembler.n_points());
  const double n = dofs.ndofs_per_cell();
  m.operations = m.work * assembler.n_points() * (9 * n + 3 * n * (n + 1));  // 6 for each entry
  m.seconds = bench.time([&] { assembler.assemble(routine, K); });
  bench.report(m);
}

}  // namespace

void run_edge_elements(const Bench& bench) {
  for (Problem problem : {Problem{"curl-tet1", true, 112, 1}, Problem{"curl-tet2", true, 56, 2},
                          Problem{"curl-hex1", false, 128, 1}}) {
    problem.edges = true;
    reassemble_edges(bench, problem, "symmetric", physics::CurlCurl{1, 1});
    reassemble_edges(bench, problem, "general", PlainCurlCurl{});
    bench.run_peers(problem);
  }
}

}  // namespace benchmark
