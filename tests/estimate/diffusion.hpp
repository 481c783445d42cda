#pragma once

// Diffusion on any grid in two or three dimensions, with few kernels to compile.

#include <cementite.hpp>
#include <functional>

namespace cementite::test {

struct Diffusion {
  DofHandlerBase dofs;
  Vector<double> u;
  GlobalIndex n_free = 0;
  double work = 0;  ///< of the source
};

using Function = std::function<double(const Vec<3>&)>;

/// Solves -div(k grad u) = source, with u given on the facet set "outside".
Diffusion diffuse(const GridBase& grid, int order, const Function& outside, double source = 0,
                  const physics::Coefficient<>& k = 1);

Diffusion interpolant(const GridBase& grid, int order, const Function& function);

/// The estimate in the energy norm.
ErrorEstimate estimate_of(const Diffusion& solution, const physics::Coefficient<>& k = 1,
                          const CellData<double>* materials = nullptr);

/// A harmonic function, in the plane z = 0 too if `dim` is 2.
struct Harmonic {
  int dim;

  [[nodiscard]] KOKKOS_FUNCTION double rate() const { return dim == 2 ? 1 : sqrt(2.0); }
  KOKKOS_FUNCTION double operator()(const Vec<3>& x) const {
    return exp(rate() * x[0]) * sin(x[1] + 0.5) * cos(x[2]);
  }
  [[nodiscard]] KOKKOS_FUNCTION Vec<3> gradient(const Vec<3>& x) const {
    const double e = exp(rate() * x[0]);
    return {rate() * (*this)(x), e * cos(x[1] + 0.5) * cos(x[2]), -e * sin(x[1] + 0.5) * sin(x[2])};
  }
};

/// The L2 norm of the error of the gradient, along the first `n_axes` axes.
double true_error(const Diffusion& solution, Harmonic exact, int n_axes);

/// Adds the facet set "outside".
GridBase with_outside(GridBase grid);

}  // namespace cementite::test
