// Builds the spaces of Nedelec, of Raviart and Thomas, and of Brezzi, Douglas and Marini from
// monomials.

#include "cementite/fem/elements/piola/polynomial_spaces.hpp"

namespace cementite::detail {
namespace {

int exponent(const Monomial& m, int axis) { return axis == 0 ? m.a : axis == 1 ? m.b : m.c; }

Monomial times_coordinate(Monomial m, int axis) {
  ++(axis == 0 ? m.a : axis == 1 ? m.b : m.c);
  return m;
}

std::vector<Monomial> homogeneous(int dim, int degree) {
  std::vector<Monomial> list;
  for (int c = 0; c <= (dim > 2 ? degree : 0); ++c) {
    for (int b = 0; b <= (dim > 1 ? degree - c : 0); ++b) list.push_back({degree - b - c, b, c});
  }
  return degree < 0 ? std::vector<Monomial>() : list;
}

// Each of the components has this total degree.
PolynomialSpace complete_space(int dim, int n_components, int degree) {
  PolynomialSpace space;
  for (int d = 0; d <= degree; ++d) {
    for (const Monomial& m : homogeneous(dim, d)) {
      for (int c = 0; c < n_components; ++c) space.push_back({{c, m}});
    }
  }
  return space;
}

// Component c has the degree `along` in coordinate c, and `across` in each of the others.
PolynomialSpace tensor_product_space(int dim, int n_components, int along, int across) {
  PolynomialSpace space = complete_space(dim, n_components, along + (dim - 1) * across);
  std::erase_if(space, [&](const VectorPolynomial& p) {
    for (int axis = 0; axis < dim; ++axis) {
      if (exponent(p[0].monomial, axis) > (axis == p[0].component ? along : across)) return true;
    }
    return false;
  });
  return space;
}

// P_(p-1) and the rotations x_i e_j - x_j e_i times the homogeneous polynomials of that degree.
PolynomialSpace nedelec_space(int dim, int order) {
  PolynomialSpace space = complete_space(dim, dim, order - 1);
  for (const Monomial& m : homogeneous(dim, order - 1)) {
    for (int i = 0; i < dim; ++i) {
      for (int j = 0; j < i; ++j) {
        space.push_back({{j, times_coordinate(m, i)}, {i, times_coordinate(m, j), -1}});
      }
    }
  }
  return space;
}

// P_(p-1) and x times the homogeneous polynomials of that degree.
PolynomialSpace raviart_thomas_space(int dim, int order) {
  PolynomialSpace space = complete_space(dim, dim, order - 1);
  for (const Monomial& m : homogeneous(dim, order - 1)) {
    VectorPolynomial& radial = space.emplace_back();
    for (int i = 0; i < dim; ++i) radial.push_back({i, times_coordinate(m, i)});
  }
  return space;
}

}  // namespace

PolynomialSpace function_space(Family family, int order, int dim, bool simplex) {
  if (family == Family::brezzi_douglas_marini) return complete_space(dim, dim, order);
  if (family == Family::nedelec) {
    return simplex ? nedelec_space(dim, order) : tensor_product_space(dim, dim, order - 1, order);
  }
  return simplex ? raviart_thomas_space(dim, order)
                 : tensor_product_space(dim, dim, order, order - 1);
}

PolynomialSpace moment_space(Family family, int order, int cell_dim, int entity_dim, bool simplex) {
  const int k = entity_dim;
  if (family == Family::nedelec) {
    return simplex ? complete_space(k, k, order - k)
                   : tensor_product_space(k, k, order - 1, order - 2);
  }
  if (k < cell_dim - 1) return {};
  if (family == Family::brezzi_douglas_marini) {
    return k < cell_dim ? complete_space(k, 1, order) : nedelec_space(k, order - 1);
  }
  if (k < cell_dim) {
    return simplex ? complete_space(k, 1, order - 1)
                   : tensor_product_space(k, 1, order - 1, order - 1);
  }
  return simplex ? complete_space(k, k, order - 2)
                 : tensor_product_space(k, k, order - 2, order - 1);
}

}  // namespace cementite::detail
