#pragma once

// The work that depends on shape and order, behind an interface that depends on neither.

#include <cementite.hpp>
#include <memory>
#include <vector>

#include "options.hpp"

namespace heat {

struct Physics {
  cementite::CellData<double> conductivity;
  cementite::CellData<double> source;
  std::vector<Exchange> exchanges;
};

class Discretization {
 public:
  virtual ~Discretization() = default;

  /// It has one field, "temperature".
  [[nodiscard]] virtual const cementite::DofHandlerBase& dofs() const = 0;

  virtual void assemble(const Physics& physics, cementite::Strategy strategy,
                        cementite::CsrMatrix<double>& K, cementite::Vector<double>& f) const = 0;

  /// At order 1 only, to save build time.
  virtual void assemble(const Physics& physics, cementite::Strategy strategy,
                        cementite::CsrMatrix<float>& K, cementite::Vector<float>& f) const = 0;

  [[nodiscard]] virtual double integral(const cementite::Vector<double>& u) const = 0;

  /// The mean of -k grad u in each cell, [cell][3].
  [[nodiscard]] virtual std::vector<double> heat_flux(const Physics& physics,
                                                      const cementite::Vector<double>& u) const = 0;
};

/// Defined in kernels.hpp, and compiled once for each cell type.
template <class Cell>
std::unique_ptr<Discretization> discretize(const cementite::GridBase& grid, int order);

}  // namespace heat
