// Times an objective and its gradient against the forward solve alone, for a clamped block.

#include <cementite.hpp>
#include <chrono>

#include "../options.hpp"
#include "../parts/report_rows.hpp"

using namespace cementite;

namespace benchmark {
namespace {

struct Linear {
  CellParameter<>::View stiffness;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u) const {
    const auto strain = u.symmetric_gradient();
    return stiffness(qp) * (ddot(strain, strain) + 0.75 * trace(strain) * trace(strain));
  }
};

struct Rubber {
  CellParameter<>::View stiffness;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u) const {
    const auto F = identity<3>() + u.gradient();
    const auto J = det(F);
    return stiffness(qp) * ((ddot(F, F) - 3) / 2 + 0.75 * (J - 1) * (J - 1) - log(J));
  }
};

struct SquaredDisplacement {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& u) const {
    return dot(u.value(), u.value());
  }
};

class Block {
 public:
  Block(const Context& context, const Options& options)
      : options_(options),
        n_(std::max(2, static_cast<int>(std::lround(55 * options.scale)))),
        grid_(generate_grid<Hexahedron>(context, {2 * n_, n_, n_}, {0, 0, 0}, {2, 1, 1})) {
    ch_.add(Dirichlet{"u", "left", 0.0});
    FacetAssembler(dh_, "right").assemble(physics::Traction<3>{{0, 0, 0.03}}, f_);
  }

  template <class Energy>
  FigureRow row(const std::string& name, bool compliance) {
    const Energy energy{stiffness_.view()};
    const double forward = forward_seconds(energy);
    ReducedFunctional J(ch_, {.linear = std::is_same_v<Energy, Linear>}, stiffness_);
    J.add_energy(cells_, energy);
    J.add_load(f_);
    compliance ? J.add_objective(f_) : J.add_objective(cells_, SquaredDisplacement{});
    const Vector<double> zero(dh_.map());
    const double value = seconds([&] {
      J.set_initial(zero);
      J.value();
    });
    std::optional<FunctionalGradient> gradient;
    const double both = seconds([&] {
      J.set_initial(zero);
      gradient = J.gradient();
    });
    const AdjointWork work = J.work();
    const auto contraction = seconds([&] {
      const Vector<double>& u = J.solution();
      static_cast<void>(parameter_gradient(cells_, from_energy(energy, u), u, stiffness_));
    });
    check(J, *gradient);
    return {name,
            {{"dofs", dh_.ndofs()},
             {"forward_ms", 1e3 * forward},
             {"value_ms", 1e3 * value},
             {"gradient_ms", 1e3 * both},
             {"over_forward", both / forward},
             {"over_value", both / value},
             {"adjoint_iterations", work.adjoint_iterations},
             {"contraction_ms", 1e3 * contraction}}};
  }

 private:
  // The median, after one run that sets up.
  double seconds(const std::function<void()>& work) const {
    std::vector<double> times;
    for (int k = 0; k <= options_.repeats; ++k) {
      grid_.context().fence();
      const auto start = std::chrono::steady_clock::now();
      work();
      grid_.context().fence();
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      if (k > 0) times.push_back(grid_.context().communicator().max(time.count()));
    }
    return median(times);
  }

  // As a driver without gradients would solve, from zero and for new values of the parameters.
  template <class Energy>
  double forward_seconds(const Energy& energy) const {
    auto K = allocate_matrix(dh_, ch_);
    auto u = allocate_vector(dh_);
    const auto assemble = [&](CsrMatrix<double>& tangent, Vector<double>& r, double) {
      if constexpr (std::is_same_v<Energy, Linear>) {
        cells_.assemble(from_energy(energy, u), tangent, r);
      } else {
        cells_.add(from_energy(energy, u), tangent,
                   r);  // which spares nvcc a second set of kernels
      }
      r -= f_;
    };
    Newton newton(ch_, K, u, assemble);
    LinearSolver solver(K);
    return seconds([&] {
      u.fill(0);
      if (!std::is_same_v<Energy, Linear>) return static_cast<void>(newton.solve());
      auto r = allocate_vector(dh_);
      assemble(K, r, 1);
      r *= -1;
      apply(ch_, K, r);
      solver.update();
      solver.solve(r, u);
    });
  }

  // Compares with a central difference, in which all stiffnesses change alike.
  static void check(Functional& J, const FunctionalGradient& gradient) {
    const Vector<double> x = J.parameters();
    J.set_parameters(1.001 * x);
    const double above = J.value();
    J.set_parameters(0.999 * x);
    const double slope = (above - J.value()) / 0.002;
    J.set_parameters(x);
    if (!(std::abs(slope / dot(gradient.entries, x) - 1) < 1e-4))
      throw Error("the gradient is wrong");
  }

  const Options& options_;
  Index n_;
  Grid<Hexahedron> grid_;
  DofHandler<Grid<Hexahedron>, Lagrange<1, 3>> dh_{grid_, Field{"u", Lagrange<1, 3>{}}};
  Assembler<decltype(dh_)> cells_{dh_};
  ConstraintHandler ch_{dh_};
  Vector<double> f_{dh_.map()};
  CellParameter<> stiffness_{grid_, 1.0};
};

void run_all(const Context& context, const Options& options) {
  report_rows(context, options, [&](const auto& report) {
    Block block(context, options);
    for (const std::string name : {"linear/compliance", "linear/misfit", "nonlinear/misfit"}) {
      if (!std::regex_search(name, options.cases)) continue;
      report(name.starts_with("linear") ? block.row<Linear>(name, name.ends_with("compliance"))
                                        : block.row<Rubber>(name, false));
    }
  });
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const benchmark::Program program{
      "benchmark_adjoint",
      "Times gradients by cell data against the forward solve, with a million dofs at the scale 1. "
      "The cases are linear/compliance, linear/misfit and nonlinear/misfit.",
      {.scale = on_gpu ? 1 : 0.3, .repeats = 3}};
  const auto options =
      benchmark::parse_options(argc, argv, program, std::string(library_version()));
  if (options.exit_status) return *options.exit_status;
  return run(argc, argv, [&](auto& context) { benchmark::run_all(context, options); });
}
