// Constructs each nodal basis from its nodes and a monomial basis of its function space, by
// inverting the generalised Vandermonde matrix.

#include "cementite/fem/elements/basis.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <tuple>

#include "cementite/core/error.hpp"
#include "cementite/fem/elements/piola/vector_basis.hpp"
#include "cementite/fem/elements/tables/lagrange_nodes.hpp"

namespace cementite {
namespace {

using Real = long double;  // monomials are a poorly conditioned basis
using Rows = std::vector<std::vector<Real>>;

int min_order(Family family) {
  return family == Family::serendipity ? 2 : family == Family::discontinuous_lagrange ? 0 : 1;
}

// The node at the centroid of the shape or, if `entity_dim` is lower, of the facet `number`.
BasisNode centre(const ReferenceShape& shape, int entity_dim, int number) {
  const ShapeEntity all{shape.n_vertices};
  const ShapeEntity& entity = entity_dim == shape.dim ? all : shape.facets[number];
  BasisNode node{entity_dim, number};
  for (int k = 0; k < entity.size; ++k) {
    const int v = entity_dim == shape.dim ? k : entity.vertices[k];
    for (int d = 0; d < shape.dim; ++d) node.point[d] += shape.vertices[v][d];
  }
  for (double& x : node.point) x /= entity.size;
  return node;
}

std::vector<BasisNode> basis_nodes(Shape kind, Family family, int order) {
  const ReferenceShape shape = reference_shape(kind);
  if (order == 0) return {centre(shape, shape.dim, 0)};
  std::vector<BasisNode> nodes;
  if (family == Family::crouzeix_raviart || family == Family::rannacher_turek) {
    for (int f = 0; f < shape.n_facets; ++f) nodes.push_back(centre(shape, shape.dim - 1, f));
    return nodes;
  }
  const int low = std::min(shape.vertices[0][0], 0);
  const detail::LagrangeNodes lattice = detail::lagrange_nodes(kind, order);
  for (int n = 0; n < lattice.size; ++n) {
    BasisNode node{lattice.nodes[n].entity_dim, lattice.nodes[n].entity};
    if (family == Family::serendipity && node.entity_dim > 1) break;
    for (int d = 0; d < shape.dim; ++d) {
      node.point[d] = (low * order + (1.0 - low) * lattice.nodes[n].lattice[d]) / order;
    }
    nodes.push_back(node);
  }
  if (family == Family::bubble_enriched_lagrange) nodes.push_back(centre(shape, 2, 0));
  return nodes;
}

// The monomials of order p: total degree p on simplices, and tensor products on quadrilaterals,
// hexahedra and wedges, where the serendipity spaces keep at most one squared coordinate. Pyramids
// add the rational terms x^a y^b / (1 - z)^min(a, b) to those of total degree p.
std::vector<detail::Monomial> list_monomials(Shape shape, Family family, int p) {
  const int dim = reference_shape(shape).dim;
  const bool box = shape == Shape::quadrilateral || shape == Shape::hexahedron;
  std::vector<detail::Monomial> list;
  for (int k = 0; k < (p + 1) * (dim > 1 ? p + 1 : 1) * (dim > 2 ? p + 1 : 1); ++k) {
    const detail::Monomial m{k % (p + 1), k / (p + 1) % (p + 1), k / (p + 1) / (p + 1)};
    bool kept = m.a + m.b + m.c <= p;
    if (box && family != Family::rannacher_turek) {
      kept = family != Family::serendipity || m.a / 2 + m.b / 2 + m.c / 2 <= 1;
    } else if (shape == Shape::wedge) {
      kept = m.a + m.b <= p && (family != Family::serendipity || m.a + m.b + m.c < 4);
    }
    if (kept) list.push_back(m);
    if (shape == Shape::pyramid && m.c == 0 && m.a > 0 && m.b > 0) {
      list.push_back({m.a, m.b, 0, std::min(m.a, m.b)});
    }
  }
  return list;
}

// A basis of the function space, as [function][monomial]. It appends the monomials of the bubble
// xy(1 - x - y), or of Rannacher and Turek's x² - y² and y² - z², to `monomials`.
Rows span(Shape shape, Family family, std::vector<detail::Monomial>& monomials) {
  const std::size_t n_standard = monomials.size();
  Rows extra;
  if (family == Family::bubble_enriched_lagrange) {
    monomials.insert(monomials.end(), {{1, 1}, {2, 1}, {1, 2}});
    extra = {{1, -1, -1}};
  } else if (family == Family::rannacher_turek && shape == Shape::quadrilateral) {
    monomials.insert(monomials.end(), {{2}, {0, 2}});
    extra = {{1, -1}};
  } else if (family == Family::rannacher_turek) {
    monomials.insert(monomials.end(), {{2}, {0, 2}, {0, 0, 2}});
    extra = {{1, -1, 0}, {0, 1, -1}};
  }
  Rows rows(n_standard + extra.size(), std::vector<Real>(monomials.size()));
  for (std::size_t k = 0; k < n_standard; ++k) rows[k][k] = 1;
  for (std::size_t k = 0; k < extra.size(); ++k) {
    std::copy(extra[k].begin(), extra[k].end(), &rows[n_standard + k][n_standard]);
  }
  return rows;
}

Real power(Real x, int n) {
  Real product = n < 0 ? 0 : 1;  // n = -1 arises only in the derivative of x^0
  for (int k = 0; k < n; ++k) product *= x;
  return product;
}

Real value_of(const detail::Monomial& m, const ReferencePoint& x) {
  const Real inverse = m.d == 0 || std::abs(1 - x[2]) < 1e-14 ? 0 : 1 / (Real{1} - x[2]);
  return power(x[0], m.a) * power(x[1], m.b) * power(x[2], m.c) * power(inverse, m.d);
}

// Recombines the functions by Gauss-Jordan elimination with partial pivoting, until function n is 1
// at node n and 0 at the other nodes.
void make_nodal(Rows& functions, const std::vector<detail::Monomial>& monomials,
                const std::vector<BasisNode>& nodes) {
  constexpr const char* not_unisolvent =
      "the nodes of an interpolation do not determine its functions";
  if (functions.size() != nodes.size()) throw Error(not_unisolvent);
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    std::vector<Real> values(functions.size());
    for (std::size_t m = 0; m < monomials.size(); ++m) {
      const Real value = value_of(monomials[m], nodes[n].point);
      for (std::size_t k = 0; k < values.size(); ++k) values[k] += functions[k][m] * value;
    }
    std::size_t pivot = n;
    for (std::size_t k = n; k < values.size(); ++k) {
      if (std::abs(values[k]) > std::abs(values[pivot])) pivot = k;
    }
    if (std::abs(values[pivot]) < 1e-12) throw Error(not_unisolvent);
    std::swap(functions[n], functions[pivot]);
    std::swap(values[n], values[pivot]);
    for (std::size_t m = 0; m < monomials.size(); ++m) {
      functions[n][m] /= values[n];
      for (std::size_t k = 0; k < values.size(); ++k) {
        if (k != n) functions[k][m] -= values[k] * functions[n][m];
      }
    }
  }
}

// Turns the 14-node pyramid into the 13-node one, by constraining the centre of the base to the
// value that the 8-node quadrilateral has there: -1/4 of each vertex plus 1/2 of each edge node.
// The base then conforms to a face of a 20-node hexahedron.
void drop_base_centre(Rows& functions, std::vector<BasisNode>& nodes) {
  nodes.pop_back();
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    const Real factor = nodes[n].point[2] > 0 ? 0 : nodes[n].entity_dim == 0 ? -0.25 : 0.5;
    for (std::size_t m = 0; m < functions[n].size(); ++m) {
      functions[n][m] += factor * functions.back()[m];
    }
  }
  functions.pop_back();
}

}  // namespace

int Basis::max_order(Shape shape, Family family) {
  constexpr int lagrange[] = {3, 5, 3, 4, 3, 2, 2};
  switch (family) {
    case Family::serendipity:
      return 2;
    case Family::bubble_enriched_lagrange:
      return shape == Shape::triangle ? 1 : -1;
    case Family::crouzeix_raviart:
      return reference_shape(shape).simplex ? 1 : -1;
    case Family::rannacher_turek:
      return shape == Shape::quadrilateral || shape == Shape::hexahedron ? 1 : -1;
    case Family::nedelec:
    case Family::raviart_thomas:
    case Family::brezzi_douglas_marini:
      return detail::VectorBasis::max_order(shape, family);
    default:
      return lagrange[static_cast<int>(shape)];
  }
}

bool BasisNode::lies_on(const ShapeEntity& entity_of_shape) const {
  int weight = 0;
  for (int v = 0; v < entity_of_shape.size; ++v) weight += weights[entity_of_shape.vertices[v]];
  return weight == total_weight;
}

Basis::Basis(Shape shape, Family family, int order)
    : family_(family),
      degree_(family == Family::bubble_enriched_lagrange ? 3
              : family == Family::rannacher_turek        ? 2
                                                         : order) {
  if (detail::piola_of(family) == detail::Piola::none) {
    make_functions(shape, family, order);
  } else {
    for (const auto& entity : detail::VectorBasis::of(shape, family, order).entities()) {
      nodes_.insert(nodes_.end(), entity.n_nodes, {entity.dim, entity.number, entity.centre});
    }
  }
  const Basis& linear = family == Family::lagrange && order == 1 ? *this : of(shape);
  for (BasisNode& node : nodes_) {
    const std::vector<double> values = linear.evaluate(node.point).values;
    for (std::size_t v = 0; v < values.size(); ++v) {
      node.weights[v] = static_cast<int>(std::lround(values[v] * BasisNode::total_weight));
    }
  }
}

void Basis::make_functions(Shape shape, Family family, int order) {
  const bool pyramid13 = shape == Shape::pyramid && family == Family::serendipity;
  nodes_ = basis_nodes(shape, pyramid13 ? Family::lagrange : family, order);
  monomials_ = list_monomials(shape, family, order);
  Rows functions = span(shape, family, monomials_);
  make_nodal(functions, monomials_, nodes_);
  if (pyramid13) drop_base_centre(functions, nodes_);
  for (const auto& function : functions) {
    for (const Real c : function) {
      coefficients_.push_back(std::abs(c) < 1e-12 ? 0 : static_cast<double>(c));
    }
  }
}

const std::vector<detail::Monomial>& Basis::monomials() const {
  if (!monomials_.empty()) return monomials_;
  throw InputError(detail::text("this needs a nodal interpolation such as Lagrange, but the shape ",
                                "functions of ", name(family_), " are vectors"));
}

const Basis& Basis::of(Shape shape, Family family, int order) {
  const int highest = max_order(shape, family);
  if (order < min_order(family) || order > highest) {
    using detail::text;
    throw InputError(highest < 0 ? text(name(shape), " cells have no ", name(family),
                                        " interpolation; use another, or a mesh of another shape")
                                 : text(name(shape), " cells have no ", name(family),
                                        " interpolation of order ", order, "; its orders are ",
                                        min_order(family), " to ", highest));
  }
  static std::recursive_mutex mutex;
  static std::map<std::tuple<Shape, Family, int>, Basis> known;
  const std::lock_guard lock(mutex);
  const std::tuple key(shape, family, order);
  if (const auto found = known.find(key); found != known.end()) return found->second;
  return known.emplace(key, Basis(shape, family, order)).first->second;
}

const Basis& Basis::of(CellKind kind) {
  const bool serendipity = kind.geometry == CellGeometry::serendipity;
  return of(kind.shape, serendipity ? Family::serendipity : Family::lagrange,
            kind.geometry == CellGeometry::linear ? 1 : 2);
}

Basis::Values Basis::evaluate(const ReferencePoint& point) const {
  std::vector<std::array<Real, 4>> terms;  // the gradient, then the value
  terms.reserve(monomials().size());
  for (const auto& [a, b, c, d] : monomials_) {
    terms.push_back({a * value_of({a - 1, b, c, d}, point), b * value_of({a, b - 1, c, d}, point),
                     c * value_of({a, b, c - 1, d}, point) + d * value_of({a, b, c, d + 1}, point),
                     value_of({a, b, c, d}, point)});
  }
  Values result;
  for (std::size_t n = 0; n < nodes_.size(); ++n) {
    std::array<double, 4> sums{};
    for (int k = 0; k < 4; ++k) {
      Real sum = 0;
      for (std::size_t m = 0; m < terms.size(); ++m) {
        sum += coefficients_[n * terms.size() + m] * terms[m][k];
      }
      sums[k] = static_cast<double>(sum);
    }
    result.gradients.push_back({sums[0], sums[1], sums[2]});
    result.values.push_back(sums[3]);
  }
  return result;
}

}  // namespace cementite
