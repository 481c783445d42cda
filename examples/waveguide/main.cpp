// A 10 GHz wave in a rectangular guide meets a lossy dielectric slab, in SI units. With the time
// factor exp(iωt), the complex field E obeys curl curl E - k² ε E = 0. Each end of the guide is a
// port that absorbs the fundamental mode, and the wave enters through the first.

#include <cementite.hpp>
#include <numbers>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

constexpr double pi = std::numbers::pi;
constexpr double width = 22.86e-3, height = 10.16e-3, length = 40e-3, thickness = 10e-3;
constexpr double k = 2 * pi * 10e9 / 299792458;  // the wave number in vacuum

KOKKOS_INLINE_FUNCTION Vec<3> fundamental_mode(const Vec<3>& x) {
  return {0, sin(pi * x[0] / width), 0};
}

struct Maxwell {
  CellDataView<const Complex> permittivity;

  template <class Cell, class Point, class Test, class Trial>
  KOKKOS_FUNCTION Complex operator()(const Cell& cell, const Point& qp, Test i, Trial j) const {
    const double stiffness = dot(qp.shape_curl(i), qp.shape_curl(j));
    const double mass = dot(qp.shape_value(i), qp.shape_value(j));
    return stiffness - k * k * mass * permittivity[cell.id()];
  }
};

struct Port {
  double beta;  // the mode's wave number along the guide
  double incoming;

  template <class Facet, class Point, class Test, class Trial>
  KOKKOS_FUNCTION Complex operator()(const Facet&, const Point& qp, Test i, Trial j) const {
    const Vec<3> n = qp.normal();
    return {0, beta * dot(cross(n, qp.shape_value(i)), cross(n, qp.shape_value(j)))};
  }

  template <class Facet, class Point, class Test>
  KOKKOS_FUNCTION Complex operator()(const Facet&, const Point& qp, Test i) const {
    return {0, 2 * beta * incoming * dot(fundamental_mode(qp.position()), qp.shape_value(i))};
  }
};

// The real and the imaginary part of the mode's amplitude, per area of the port.
struct Amplitude {
  VectorView<const double> E;

  template <class Facet, class Point>
  KOKKOS_FUNCTION Vec<2> operator()(const Facet&, const Point& qp) const {
    const Vec<3> mode = 2 / (width * height) * fundamental_mode(qp.position());
    return {dot(qp.function_value(E, field<0>), mode), dot(qp.function_value(E, field<1>), mode)};
  }
};

int main(int argc, char** argv) {
  const Usage usage{"waveguide", "Scatters a microwave at a slab, and writes waveguide.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    auto grid = generate_grid<Hexahedron>(ctx, {6, 2, 24}, {0, 0, 0}, {width, height, length});
    grid.add_cell_set(
        "slab", [](const Vec<3>& x) { return std::abs(x[2] - length / 2) < thickness / 2 + 1e-9; });
    CellData<Complex> permittivity(grid, 1.0);
    permittivity.set("slab", {4, -0.4});

    const DofHandler dh(grid, Field{"E_real", Nedelec<2>{}}, Field{"E_imag", Nedelec<2>{}});
    ConstraintHandler ch(dh);
    for (const char* part : {"E_real", "E_imag"}) {
      ch.add(Dirichlet{part, {"left", "right", "front", "back"}, 0.0});
    }
    auto K = allocate_matrix(dh);
    auto f = allocate_vector(dh);
    const double beta = std::sqrt(k * k - pi * pi / (width * width));
    Assembler(dh).assemble(from_complex_form(Maxwell{permittivity.view()}), K, f);
    FacetAssembler(dh, "bottom").add(from_complex_form(Port{beta, 1}), K, f);
    FacetAssembler(dh, "top").add(from_complex_form(Port{beta, 0}), K, f);
    apply(ch, K, f);
    const auto E = solve(K, f);
    write_vtu("waveguide", dh, E);

    const Vec<2> first = integrate(dh, grid.facet_set("bottom"), Amplitude{E.view()});
    const Vec<2> second = integrate(dh, grid.facet_set("top"), Amplitude{E.view()});
    print("ndofs", dh.ndofs());
    print("S11_real", first[0] - 1);
    print("S11_imag", first[1]);
    print("S21_real", second[0]);
    print("S21_imag", second[1]);
  });
}
