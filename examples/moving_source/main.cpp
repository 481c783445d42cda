// A laser runs in a circle over an insulated steel sheet, in SI units. After each time step, the
// mesh is refined round the spot and coarsened in its wake, and the temperature is transferred.

#include <cementite.hpp>
#include <numbers>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

constexpr double conductivity = 45, capacity = 3.6e6, thickness = 0.002;
constexpr double power = 400, spot_radius = 0.0025, path_radius = 0.025, speed = 0.005;
constexpr double dt = 0.25, peak_source = power / (std::numbers::pi * spot_radius * spot_radius);
constexpr int n_steps = 100, finest_level = 3;

// A step of backward Euler for the rise of the temperature.
struct HeatStep {
  VectorView<const double> before;
  Vec<2> spot;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const Vec<2> r = (qp.position() - spot) / double{spot_radius};
      const double source = peak_source / thickness * exp(-dot(r, r));
      for (auto i : cell.test_functions()) {
        const double v = qp.shape_value(i);
        fe(i) += (capacity / dt * qp.function_value(before) + source) * v * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += (capacity / dt * v * qp.shape_value(j) +
                       conductivity * dot(qp.shape_gradient(i), qp.shape_gradient(j))) *
                      qp.dV();
        }
      }
    }
  }
};

struct Gradient {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION Vec<2> operator()(const Cell&, const Point& qp) const {
    return qp.function_gradient(u);
  }
};

struct Heat {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return capacity * thickness * qp.function_value(u);
  }
};

// Bulk marking always refines some cells, so the levels need a limit.
struct Limited {
  CellDataView<const Mark> marks;
  CellDataView<const int> levels;

  KOKKOS_FUNCTION Mark operator()(Index cell) const {
    return marks[cell] == Mark::refine && levels[cell] >= finest_level ? Mark::keep : marks[cell];
  }
};

int main(int argc, char** argv) {
  const Usage usage{"moving_source",
                    "Follows a laser with the mesh, and writes moving_source.pvd and .png."};
  return run(argc, argv, usage, [](Context& ctx) {
    const Field field{"heating", Lagrange<1>{}};
    DofHandler dh(generate_grid<Quadrilateral>(ctx, {32, 32}, {-0.04, -0.04}, {0.04, 0.04}), field);
    auto u = allocate_vector(dh);
    VtuSeries series("moving_source");
    for (int step = 1;; ++step) {
      const double angle = speed * step * dt / path_radius;
      const ConstraintHandler ch(dh);  // holds the hanging nodes
      auto K = allocate_matrix(dh, ch);
      auto f = allocate_vector(dh);
      const Vec<2> spot = path_radius * Vec<2>{std::cos(angle), std::sin(angle)};
      Assembler(dh).assemble(HeatStep{u.view(), spot}, K, f);
      apply(ch, K, f);
      solve(K, f, u);

      const auto levels = refinement_levels(dh.grid());
      if (step % 10 == 0) {
        VtuFile file(dh);
        file.add_solution(u);
        file.add_cell_data("level", levels);
        series.write(step * dt, file);
        print("cells", step, dh.grid().n_global_cells());
        print("peak", step, maximum(u));
        if (step == n_steps && can_draw_pictures()) {
          write_picture("moving_source", file, {.array = "level"});
        }
      }
      if (step == n_steps) break;

      const auto marks = mark_bulk(estimate_error(dh, Gradient{u.view()}).squared, 0.4, 0.03);
      const auto limited = map_cells(dh.grid(), Limited{marks.view(), levels.view()});
      const DofHandler next(adapt(dh.grid(), limited), field);
      u = transfer(dh, u, next);
      dh = next;
    }
    print("heat_supplied", power * n_steps * dt);
    print("heat_stored", integrate(dh, Heat{u.view()}));
  });
}
