// Computes the moments of each entity in each of its orientations, and the functions that are dual
// to them.

#include "cementite/fem/elements/piola/vector_basis.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>
#include <tuple>

#include "cementite/core/error.hpp"
#include "cementite/fem/elements/piola/polynomial_spaces.hpp"
#include "cementite/fem/elements/tables/tables.hpp"

namespace cementite::detail {
namespace {

// [monomial][component]: a polynomial's coefficients, or a dof's values on the monomials.
using Expansion = std::vector<long double>;
using Weights = std::vector<ReferencePoint>;

double inner(const ReferencePoint& a, const ReferencePoint& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

long double monomial_at(const Monomial& m, const ReferencePoint& x) {
  long double product = 1;
  for (int k = 0; k < m.a + m.b + m.c; ++k) product *= x[k < m.a ? 0 : k < m.a + m.b ? 1 : 2];
  return product;
}

// The origin and the axes of an entity's coordinates, in the reference cell.
struct Frame {
  ReferencePoint origin = {};
  ReferencePoint axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  int size = 0;  // the entity's vertices; 0 for the cell, which keeps its coordinates

  Frame(const ReferenceShape& shape, const ShapeEntity& entity) : size(entity.size) {
    for (int d = 0; d < 3 && size > 0; ++d) {
      origin[d] = shape.vertices[entity.vertices[0]][d];
      axes[0][d] = shape.vertices[entity.vertices[1]][d] - origin[d];
      axes[1][d] =
          size == 2 ? (d == 2 ? 1 : 0) : shape.vertices[entity.vertices[size - 1]][d] - origin[d];
    }
  }

  [[nodiscard]] ReferencePoint coordinates(const ReferencePoint& x) const {
    if (size == 0) return x;
    const ReferencePoint offset{x[0] - origin[0], x[1] - origin[1], x[2] - origin[2]};
    const double p = inner(offset, axes[0]), q = inner(offset, axes[1]);
    const double a = inner(axes[0], axes[0]), b = inner(axes[0], axes[1]);
    const double c = inner(axes[1], axes[1]);
    if (size == 2) return {p / a};
    return {(c * p - b * q) / (a * c - b * b), (a * q - b * p) / (a * c - b * b)};
  }

  // The normal of a facet, whose length is the facet's measure.
  [[nodiscard]] ReferencePoint normal() const {
    const ReferencePoint &a = axes[0], &b = axes[1];
    const double part = size == 3 ? 0.5 : 1;
    return {part * (a[1] * b[2] - a[2] * b[1]), part * (a[2] * b[0] - a[0] * b[2]),
            part * (a[0] * b[1] - a[1] * b[0])};
  }
};

// The values of the space's polynomials at the points, orthonormalised in the mean by Gram-Schmidt.
std::vector<Weights> orthonormal_values(const PolynomialSpace& space,
                                        const std::vector<ReferencePoint>& points,
                                        const std::vector<double>& shares) {
  const auto mean = [&](const Weights& a, const Weights& b) {
    double sum = 0;
    for (std::size_t q = 0; q < a.size(); ++q) sum += shares[q] * inner(a[q], b[q]);
    return sum;
  };
  std::vector<Weights> result;
  for (const VectorPolynomial& polynomial : space) {
    Weights values(points.size());
    for (std::size_t q = 0; q < points.size(); ++q) {
      for (const auto& [c, monomial, factor] : polynomial) {
        values[q][c] += factor * static_cast<double>(monomial_at(monomial, points[q]));
      }
    }
    for (std::size_t k = 0; k < 2 * result.size(); ++k) {  // the second pass removes rounding
      const Weights& earlier = result[k % result.size()];
      const double part = mean(values, earlier);
      for (std::size_t q = 0; q < 3 * points.size(); ++q) {
        values[q / 3][q % 3] -= part * earlier[q / 3][q % 3];
      }
    }
    const double length = std::sqrt(mean(values, values));
    if (length < 1e-10) continue;
    for (std::size_t q = 0; q < 3 * points.size(); ++q) values[q / 3][q % 3] /= length;
    result.push_back(std::move(values));
  }
  return result;
}

// The rule is a little better than the shape functions need, for the moments of users' functions.
VectorBasis::Entity make_entity(Shape kind, Family family, int order, int dim, int number) {
  const ReferenceShape shape = reference_shape(kind);
  VectorBasis::Entity entity{dim, number};
  if (dim < shape.dim) entity.vertices = dim == 1 ? shape.edges[number] : shape.faces[number];
  const int size = entity.vertices.size;
  const auto rule =
      quadrature_points(size == 0 ? kind : shape_of_facet(size),
                        shape.simplex && dim > 1 ? std::min(2 * order + 2, 8) : order + 2,
                        QuadratureFamily::witherden_vincent);
  entity.points = points_on_side(kind, entity.vertices, rule);
  double measure = 0;
  for (const QuadraturePoint& point : rule) measure += point.weight;
  std::vector<double> shares;
  shares.reserve(rule.size());
  for (const QuadraturePoint& point : rule) shares.push_back(point.weight / measure);
  const int n_vertices = size == 0 ? shape.n_vertices : size;
  for (int k = 0; k < 3 * n_vertices; ++k) {
    entity.centre[k % 3] +=
        shape.vertices[size == 0 ? k / 3 : entity.vertices.vertices[k / 3]][k % 3];
  }
  for (double& x : entity.centre) x /= n_vertices;

  const PolynomialSpace space = moment_space(family, order, shape.dim, dim, shape.simplex);
  const bool flux = piola_of(family) == Piola::contravariant && size > 0;
  for (int orientation = 0; orientation < (size > 2 ? 2 * size : std::max(size, 1));
       ++orientation) {
    Frame frame(shape, oriented(entity.vertices, orientation));
    std::vector<ReferencePoint> local = entity.points;
    for (ReferencePoint& x : local) x = frame.coordinates(x);
    if (flux) frame.axes[0] = frame.normal();
    for (Weights& weights : entity.weights.emplace_back(orthonormal_values(space, local, shares))) {
      for (std::size_t q = 0; q < weights.size(); ++q) {
        const ReferencePoint w = weights[q];
        for (int d = 0; d < 3; ++d) {
          weights[q][d] =
              shares[q] * inner(w, {frame.axes[0][d], frame.axes[1][d], frame.axes[2][d]});
        }
      }
    }
  }
  entity.n_nodes = static_cast<int>(entity.weights[0].size());
  return entity;
}

std::vector<Expansion> dofs_of(const VectorBasis::Entity& entity, int orientation,
                               const std::vector<Monomial>& monomials) {
  std::vector<Expansion> dofs(entity.n_nodes, Expansion(3 * monomials.size()));
  for (std::size_t q = 0; q < entity.points.size(); ++q) {
    for (std::size_t m = 0; m < monomials.size(); ++m) {
      const long double value = monomial_at(monomials[m], entity.points[q]);
      for (int k = 0; k < 3 * entity.n_nodes; ++k) {
        dofs[k / 3][3 * m + k % 3] += value * entity.weights[orientation][k / 3][q][k % 3];
      }
    }
  }
  return dofs;
}

long double moment(const Expansion& dof, const Expansion& function) {
  return std::inner_product(dof.begin(), dof.end(), function.begin(), 0.0L);
}

// Recombines functions that span a space by Gauss-Jordan elimination, until dof n is 1 on function
// n and 0 on the others.
std::vector<Expansion> dual_functions(std::vector<Expansion> functions,
                                      const std::vector<Expansion>& dofs) {
  std::vector<long double> values(functions.size());
  for (std::size_t n = 0; n < dofs.size(); ++n) {
    std::size_t pivot = n;
    for (std::size_t k = 0; k < functions.size(); ++k) {
      values[k] = moment(dofs[n], functions[k]);
      if (k > n && std::abs(values[k]) > std::abs(values[pivot])) pivot = k;
    }
    if (pivot >= functions.size() || std::abs(values[pivot]) < 1e-10) {
      throw Error("the dofs of an interpolation do not determine its functions");
    }
    std::swap(functions[n], functions[pivot]);
    std::swap(values[n], values[pivot]);
    for (long double& coefficient : functions[n]) coefficient /= values[n];
    for (std::size_t k = 0; k < functions.size(); ++k) {
      for (std::size_t m = 0; m < functions[k].size() && k != n; ++m) {
        functions[k][m] -= values[k] * functions[n][m];
      }
    }
  }
  functions.resize(dofs.size());
  return functions;
}

// Lists the monomials that occur in the space, and expands its polynomials in them.
std::vector<Expansion> expand(const PolynomialSpace& space, std::vector<Monomial>& monomials) {
  std::map<std::tuple<int, int, int>, std::size_t> numbers;
  std::vector<Expansion> functions(space.size());
  for (std::size_t k = 0; k < space.size(); ++k) {
    for (const auto& [component, m, coefficient] : space[k]) {
      const auto [place, is_new] = numbers.try_emplace({m.a, m.b, m.c}, monomials.size());
      if (is_new) monomials.push_back(m);
      functions[k].resize(3 * monomials.size());
      functions[k][3 * place->second + component] = coefficient;
    }
  }
  for (Expansion& function : functions) function.resize(3 * monomials.size());
  return functions;
}

}  // namespace

int VectorBasis::max_order(Shape shape, Family family) {
  // The preconditioner of BrezziDouglasMarini<3> takes the curls of order 4.
  if (shape == Shape::tetrahedron) return family == Family::nedelec ? 4 : 3;
  if (shape == Shape::triangle) return 3;
  const bool box = shape == Shape::quadrilateral || shape == Shape::hexahedron;
  return box && family != Family::brezzi_douglas_marini ? 3 : -1;
}

const VectorBasis& VectorBasis::of(Shape shape, Family family, int order) {
  static std::mutex mutex;
  static std::map<std::tuple<Shape, Family, int>, VectorBasis> known;
  const std::tuple key(shape, family, order);
  {
    const std::lock_guard lock(mutex);
    if (const auto found = known.find(key); found != known.end()) return found->second;
  }
  VectorBasis basis(shape, family, order);  // unlocked, since it takes the lock of Basis::of
  const std::lock_guard lock(mutex);
  return known.emplace(key, std::move(basis)).first->second;
}

VectorBasis::VectorBasis(Shape shape, Family family, int order)
    : dim_(reference_shape(shape).dim), piola_(piola_of(family)) {
  const ReferenceShape reference = reference_shape(shape);
  const std::vector<Expansion> span =
      expand(function_space(family, order, dim_, reference.simplex), monomials_);
  std::vector<Expansion> dofs;
  for (int dim = 1; dim <= dim_; ++dim) {
    const int count = dim == dim_ ? 1 : dim == 1 ? reference.n_edges : reference.n_faces;
    for (int number = 0; number < count; ++number) {
      Entity entity = make_entity(shape, family, order, dim, number);
      if (entity.n_nodes == 0) continue;
      entity.first_node = static_cast<int>(dofs.size());
      for (Expansion& dof : dofs_of(entity, 0, monomials_)) dofs.push_back(std::move(dof));
      entities_.push_back(std::move(entity));
    }
  }
  const std::vector<Expansion> functions = dual_functions(span, dofs);
  coefficients_.resize(monomials_.size());
  nodes_.resize(functions.size());
  for (Entity& entity : entities_) {
    const auto first = functions.begin() + entity.first_node;
    const std::vector<Expansion> own(first, first + entity.n_nodes);
    for (int orientation = 0; orientation < std::ssize(entity.weights); ++orientation) {
      const std::vector<Expansion> turned = dofs_of(entity, orientation, monomials_);
      const std::vector<Expansion> duals = dual_functions(own, turned);
      std::vector<double>& transformation = entity.transformations.emplace_back();
      for (int k = 0; k < entity.n_nodes; ++k) {
        OrientedNode& node = nodes_[entity.first_node + k];
        node.functions[orientation] = store(duals[k]);
        node.shift = static_cast<std::int16_t>(
            entity.dim == 1 ? entity.number : first_face_bit + 3 * entity.number);
        node.mask = entity.dim == dim_ ? 0 : entity.dim == 1 ? 1 : most_orientations - 1;
        for (const Expansion& function : own) {
          transformation.push_back(snapped(static_cast<double>(moment(turned[k], function))));
        }
      }
    }
  }
}

// Returns the signed number of the function among those stored, and adds it if it is new.
std::int16_t VectorBasis::store(const Expansion& function) {
  const std::size_t size = function.size();
  for (int f = 1; f < n_functions(); ++f) {
    for (const int sign : {1, -1}) {
      const ReferencePoint* stored = &coefficients_[f * monomials_.size()];
      std::size_t k = 0;
      while (k < size && std::abs(sign * stored[k / 3][k % 3] - function[k]) < 1e-8) ++k;
      if (k == size) return static_cast<std::int16_t>(sign * f);
    }
  }
  const auto rounded = [&](std::size_t k) { return snapped(static_cast<double>(function[k])); };
  for (std::size_t k = 0; k < size; k += 3) {
    coefficients_.push_back({rounded(k), rounded(k + 1), rounded(k + 2)});
  }
  return static_cast<std::int16_t>(n_functions() - 1);
}

std::vector<VectorBasis::Jet> VectorBasis::evaluate(const ReferencePoint& point) const {
  std::vector<std::array<long double, 4>> terms;  // the gradient, then the value
  terms.reserve(monomials_.size());
  for (const auto& [a, b, c, d] : monomials_) {
    terms.push_back({a > 0 ? a * monomial_at({a - 1, b, c}, point) : 0,
                     b > 0 ? b * monomial_at({a, b - 1, c}, point) : 0,
                     c > 0 ? c * monomial_at({a, b, c - 1}, point) : 0,
                     monomial_at({a, b, c}, point)});
  }
  std::vector<Jet> jets(n_functions());
  for (std::size_t f = 0; f < jets.size(); ++f) {
    long double sums[3][4] = {};  // [component][term]
    for (std::size_t m = 0; m < terms.size(); ++m) {
      for (int c = 0; c < 3; ++c) {
        const double coefficient = coefficients_[f * terms.size() + m][c];
        for (int k = 0; k < 4 && coefficient != 0; ++k) sums[c][k] += coefficient * terms[m][k];
      }
    }
    ReferencePoint curl;
    for (int c = 0; c < 3; ++c) {
      const int next = (c + 1) % 3, last = (c + 2) % 3;
      jets[f].value[c] = static_cast<double>(sums[c][3]);
      curl[c] = static_cast<double>(sums[last][next] - sums[next][last]);
    }
    const auto divergence = static_cast<double>(sums[0][0] + sums[1][1] + sums[2][2]);
    jets[f].derivative = piola_ == Piola::contravariant ? ReferencePoint{divergence}
                         : dim_ == 2                    ? ReferencePoint{curl[2]}
                                                        : curl;
  }
  return jets;
}

void VectorBasis::tabulate(std::span<const ReferencePoint> points, std::size_t n_rows,
                           double* to) const {
  for (std::size_t q = 0; q < points.size(); ++q) {
    const std::vector<Jet> jets = evaluate(points[q]);
    for (std::size_t f = 0; f < jets.size(); ++f) {
      for (std::size_t k = 0; k < vector_table_width; ++k) {
        to[((3 * f + k / 2) * n_rows + q) * 2 + k % 2] =
            k < 3 ? jets[f].value[k] : jets[f].derivative[k - 3];
      }
    }
  }
}

}  // namespace cementite::detail
