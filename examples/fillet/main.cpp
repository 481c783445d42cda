// Shapes the fillet of a stepped steel strip in tension, so that the stress along its edge peaks as
// little as possible. The nodes' coordinates are the parameter, and a few smooth motions of them
// are the design.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

// Half of the strip widens from `width` by `rise`, between `start` and `start + span`.
constexpr double width = 0.01, rise = 0.005, start = 0.015, span = 0.015, length = 0.06;
constexpr double young = 200e9, poisson = 0.3, pull = 100e6;
constexpr int degree = 7, power = 48;

template <class Strain>
KOKKOS_FUNCTION auto plane_stress(const Strain& strain) {
  const auto swelling = poisson / (1 - poisson) * trace(strain) * symmetric_identity<2>();
  return young / (1 + poisson) * (strain + swelling);
}

struct Elasticity {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& u) const {
    return ddot(plane_stress(u.symmetric_gradient()), u.symmetric_gradient()) / 2;
  }
};

// On a free edge, the trace is the stress along the edge. A high power of it stands for its peak.
struct EdgeStress {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& u) const {
    return pow(trace(plane_stress(u.symmetric_gradient())) / pull, int{power}) / length;
  }
};

// The edge's profile is a sum of these Bernstein polynomials.
double profile(int k, double x) {
  const double s = std::clamp((x - start) / span, 0.0, 1.0);
  double binomial = 1;
  for (int j = 0; j < k; ++j) binomial *= (degree - j) / (j + 1.0);
  return binomial * pow(s, k) * pow(1 - s, degree - k);
}

int main(int argc, char** argv) {
  const Usage usage{"fillet", "Optimises a fillet's shape for stress, and writes fillet.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    const auto grid = generate_grid<QuadraticQuadrilateral>(ctx, {48, 6}, {0, 0}, {length, width});
    const DofHandler dh(grid, Field{"u", Lagrange<2, 2>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "right", 0.0, {0}});
    ch.add(Dirichlet{"u", "bottom", 0.0, {1}});
    auto load = allocate_vector(dh);
    FacetAssembler(dh, "left").assemble(physics::Traction<2>{{-pull, 0}}, load);

    // The first two coefficients stay 0, for a smooth start, and the last stays 1.
    std::vector<Vector<double>> motions(degree - 1, allocate_vector(dh));
    std::vector<double> design(degree - 2, 0.0);
    for (int k = 2; k <= degree; ++k) {
      const auto lift = [k](const Vec<2>& x) {
        return Vec<2>{0, rise * profile(k, x[0]) * x[1] / width};
      };
      interpolate(dh, "u", lift, motions[k - 2]);
    }
    ShapeParameter shape(dh);
    const Vector<double> fixed = shape.values() + motions.back();
    const auto move_nodes = [&] {
      Vector<double> x = fixed;
      for (std::size_t k = 0; k < design.size(); ++k) axpby(design[k], motions[k], 1, x);
      shape.set(x);
    };

    ReducedFunctional J(ch, {.linear = true}, shape);
    J.add_energy(Assembler(dh), Elasticity{});
    J.add_load(load);
    J.add_objective(FacetAssembler(dh, "top"), EdgeStress{},
                    [](const auto& integral, int) { return pow(integral, 1.0 / power); });

    // The peak of the stress just inside the edge, over the nominal stress.
    const auto concentration = [&] {
      std::vector<Vec<2>> points;
      for (int n = 0; n < 200; ++n) {
        const double x = (n + 0.5) / 200 * (start + span);
        double y = width + rise * profile(degree, x);
        for (int k = 2; k < degree; ++k) y += rise * design[k - 2] * profile(k, x);
        points.push_back({x, 0.998 * y});
      }
      double peak = 0;
      for (const Tensor<2>& gradient :
           Probes(grid, points).gradients<Tensor<2>>(dh, J.solution())) {
        peak = max(peak, trace(plane_stress(to_symmetric(gradient))) / pull);
      }
      return peak;
    };

    move_nodes();
    print("taylor_order", taylor_test(J).order);
    print("first_concentration", concentration());
    MovingAsymptotes optimiser({.lower = 0.0, .upper = 1.0, .move = 0.1});
    for (int step = 0; step < 50; ++step) {
      const Vector<double> by_nodes = J.gradient()[shape];
      std::vector<double> slopes(design.size());
      for (std::size_t k = 0; k < design.size(); ++k) slopes[k] = dot(by_nodes, motions[k]);
      optimiser.update(design, slopes);
      move_nodes();
    }
    print("stress_norm", J.value());
    print("concentration", concentration());
    VtuFile file(dh);
    file.add_solution(J.solution());
    file.write("fillet");
  });
}
