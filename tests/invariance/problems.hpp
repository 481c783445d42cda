#pragma once

// Problems whose exact solutions lie in the finite-element space, in units of any size.

#include <random>

#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {

using Plane = Grid<Quadrilateral>;
using Scalars = DofHandler<Plane, Lagrange<1>>;
using Vectors = DofHandler<Plane, Lagrange<1, 2>>;

/// The unit square.
Plane square(const Context& parts, int nx, int ny);
Scalars scalars(const Plane& grid, DofOrder order = DofOrder::local);

/// Two squares of n by n cells, the second with its corner at (x, y). They share a node that both
/// have there. The first has the facet set "left".
Plane two_squares(const Context& parts, int n, double x, double y);

/// The conductivity is `middle` in the middle third along x, and `outer` in the rest.
struct Material {
  double outer = 1;
  double middle = outer;
  double capacity = 0;
  double source = 0;
  double velocity = 0;  ///< along x
};

template <class T>
void conduct(const Scalars& dofs, const Material& material, CsrMatrix<T>& K, Vector<T>& f);
ElementMatrices<double> conduct_by_cells(const Scalars& dofs, Vector<double>& f);

/// Adds h (u - ambient) on a facet set.
template <class T>
void convect(const Scalars& dofs, const std::string& set, double h, double ambient, CsrMatrix<T>& K,
             Vector<T>& f);

/// A solid with Poisson's ratio 0, under the body force (1, 1). Beyond x = 1 it is softer by
/// `contrast`.
void stiffen(const Vectors& dofs, double young, double contrast, CsrMatrix<double>& K,
             Vector<double>& f);

/// The largest difference at a dof, of one field.
template <class T>
double largest_error(const DofHandlerBase& dofs, const std::string& field,
                     const detail::PrescribedValue& exact, const Vector<T>& u) {
  Vector<T> difference = u;
  interpolate(dofs, field, exact, difference);
  axpby(-1, u, 1, difference);
  return std::max(maximum(difference), -minimum(difference));
}

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  /// Ten to a power between the two.
  double power(double from, double to) {
    return std::pow(10.0, std::uniform_real_distribution<double>(from, to)(random_));
  }

  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

 private:
  std::mt19937 random_;
};

/// On one part, or on three logical devices.
inline void on_one_or_three(bool three, const Body& body) {
  if (three) return on_parts(3, body);
  body(context());
}

}  // namespace cementite::test
