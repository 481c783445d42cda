#include "assembly/reference.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <stdexcept>

#include "cementite/fem/elements/quadrature.hpp"
#include "cementite/fem/elements/tables/lagrange_nodes.hpp"

namespace cementite::test {
namespace {

using Triple = std::array<double, 3>;
using Square = std::array<Triple, 3>;
using Complex = std::complex<double>;

constexpr Triple wind = {0.5, -0.25, 0.125};

double dot(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Triple cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

void add_to(Triple& sum, double factor, const Triple& term) {
  for (int d = 0; d < 3; ++d) sum[d] += factor * term[d];
}

// A scalar function at a point.
struct Sample {
  double value = 0;
  Triple gradient{};
};

// The product of the planes through the other nodes of the lattice.
Complex lagrange(const ReferenceShape& shape, int order, const int* lattice, const Complex* x) {
  Complex product = 1;
  Complex rest = order;
  int rest_steps = order;
  const auto planes = [&](Complex t, int k, int count) {
    for (int m = 0; m < count; ++m) {
      if (m != k) product *= (t - double(m)) / double(k - m);
    }
  };
  for (int d = 0; d < shape.dim; ++d) {
    const Complex t = double(order) * (shape.simplex ? x[d] : (x[d] + 1.0) / 2.0);
    planes(t, lattice[d], shape.simplex ? lattice[d] : order + 1);
    rest -= t;
    rest_steps -= lattice[d];
  }
  if (shape.simplex) planes(rest, rest_steps, rest_steps);
  return product;
}

// Derivatives are by the complex step, which is exact to rounding.
std::vector<Sample> basis(Shape kind, int order, const double* at) {
  constexpr double step = 1e-30;
  const ReferenceShape shape = reference_shape(kind);
  const auto nodes = detail::lagrange_nodes(kind, order);
  std::vector<Sample> samples(nodes.size);
  for (int n = 0; n < nodes.size; ++n) {
    for (int d = 0; d < shape.dim; ++d) {
      Complex x[] = {at[0], at[1], at[2]};
      x[d] += Complex(0, step);
      const Complex y = lagrange(shape, order, nodes.nodes[n].lattice, x);
      samples[n].value = y.real();
      samples[n].gradient[d] = y.imag() / step;
    }
  }
  return samples;
}

struct ReferencePoint {
  double weight = 0;
  std::vector<Sample> geometry;
  std::vector<Sample> on_facet;  // the facet's own linear functions
  std::vector<std::vector<Sample>> fields;
};

std::vector<ReferencePoint> reference_points(const Physics& physics, int facet) {
  const ReferenceShape shape = reference_shape(physics.shape);
  const ShapeEntity& side = shape.facets[facet];
  const Shape kind = !physics.on_facets ? physics.shape
                     : side.size == 4   ? Shape::quadrilateral
                     : side.size == 3   ? Shape::triangle
                                        : Shape::line;
  const int order = physics.fields[0][0];
  const int rule = reference_shape(kind).simplex ? 2 * order : order + 1;
  std::vector<ReferencePoint> points;
  detail::for_each_quadrature_point(
      kind, rule, QuadratureFamily::witherden_vincent, [&](QuadraturePoint q) {
        ReferencePoint point;
        point.weight = q.weight;
        if (physics.on_facets) {
          point.on_facet = basis(kind, 1, q.coordinates);
          q = {};
          for (int k = 0; k < 3 * side.size; ++k) {
            const int vertex = k / 3;
            q.coordinates[k % 3] +=
                point.on_facet[vertex].value * shape.vertices[side.vertices[vertex]][k % 3];
          }
        }
        point.geometry = basis(physics.shape, 1, q.coordinates);
        for (const auto& field : physics.fields) {
          point.fields.push_back(basis(physics.shape, field[0], q.coordinates));
        }
        points.push_back(point);
      });
  return points;
}

struct Mapped {
  Triple x{};
  Triple normal{};
  Square inverse{};  // of the Jacobian
  double det = 0;
  double dV = 0;
};

Mapped map_point(const ReferenceShape& shape, const Triple* vertices, const ReferencePoint& point,
                 int facet) {
  Mapped result;
  Square tangents{};
  for (int d = shape.dim; d < 3; ++d) tangents[d][d] = 1;
  for (int v = 0; v < shape.n_vertices; ++v) {
    add_to(result.x, point.geometry[v].value, vertices[v]);
    for (int d = 0; d < 3; ++d) add_to(tangents[d], point.geometry[v].gradient[d], vertices[v]);
  }
  result.det = dot(tangents[0], cross(tangents[1], tangents[2]));
  for (int d = 0; d < 3; ++d) {
    add_to(result.inverse[d], 1 / result.det, cross(tangents[(d + 1) % 3], tangents[(d + 2) % 3]));
  }
  result.dV = result.det * point.weight;
  if (point.on_facet.empty()) return result;

  Triple along[2] = {{}, {0, 0, shape.dim == 2 ? 1.0 : 0.0}};
  for (int k = 0; k < 2 * shape.facets[facet].size; ++k) {
    add_to(along[k % 2], point.on_facet[k / 2].gradient[k % 2],
           vertices[shape.facets[facet].vertices[k / 2]]);
  }
  const Triple area = cross(along[0], along[1]);
  add_to(result.normal, 1 / std::sqrt(dot(area, area)), area);
  result.dV = std::sqrt(dot(area, area)) * point.weight;
  return result;
}

// A shape function of a field: a scalar one in component c.
struct Function : Sample {
  int field = 0;
  int c = 0;
};

std::vector<Function> map_functions(const Physics& physics, const ReferencePoint& point,
                                    const Mapped& mapped) {
  std::vector<Function> functions;
  for (int field = 0; field < std::ssize(physics.fields); ++field) {
    for (const Sample& unit : point.fields[field]) {
      Sample sample{unit.value};
      for (int d = 0; d < 3; ++d) add_to(sample.gradient, unit.gradient[d], mapped.inverse[d]);
      for (int c = 0; c < physics.fields[field][1]; ++c) functions.push_back({sample, field, c});
    }
  }
  return functions;
}

double coupling(const Physics& physics, const Function& v, const Function& u, double k) {
  const double drift = physics.symmetric ? 0 : 1;
  if (v.field == 1 && u.field == 1) return v.value * u.value;
  if (v.field == 1) return -(1 + drift) * v.value * u.gradient[u.c];
  if (u.field == 1) return -v.gradient[v.c] * u.value;
  const double diffusion = v.c == u.c ? dot(v.gradient, u.gradient) : 0;
  double sum = k * diffusion;
  if (v.c == u.c) sum += v.value * (u.value + drift * dot(u.gradient, wind));
  if (physics.fields[0][1] > 1) {
    sum += (diffusion + v.gradient[u.c] * u.gradient[v.c]) / 2;
    sum += 2 * v.gradient[v.c] * u.gradient[u.c];
  }
  return sum;
}

void condense_last(int n, double* Ke, double* fe) {
  const int last = n - 1;
  for (int i = 0; i < last; ++i) {
    const double factor = Ke[i * n + last] / Ke[last * n + last];
    for (int j = 0; j < n; ++j) Ke[i * n + j] -= factor * Ke[last * n + j];
    fe[i] -= factor * fe[last];
  }
}

}  // namespace

double state_entry(Index dof) { return std::sin(1 + 0.7 * dof); }

Elements reference_elements(const Physics& physics, const MeshData& mesh,
                            const std::vector<Index>& cell_dofs,
                            const std::vector<FacetIndex>& items, int steps) {
  const ReferenceShape shape = reference_shape(mesh.kind(0).shape);
  std::vector<std::vector<ReferencePoint>> rules;
  rules.reserve(shape.n_facets);
  for (int side = 0; side < shape.n_facets; ++side)
    rules.push_back(reference_points(physics, side));
  int n = 0;
  for (const auto& [order, c] : physics.fields)
    n += detail::lagrange_nodes(mesh.kind(0).shape, order).size * c;

  Elements result;
  result.n = n;
  result.matrices.resize(items.size() * n * n);
  result.vectors.resize(items.size() * n);
  if (items.empty()) return result;  // with no points, there are no point data
  result.history.resize(mesh.cells.size() / shape.n_vertices * rules[0].size() * 2);
  double* Ke = result.matrices.data();
  double* fe = result.vectors.data();
  for (const auto [cell, facet] : items) {
    const Index* dofs = cell_dofs.data() + GlobalIndex{cell} * n;
    result.dofs.insert(result.dofs.end(), dofs, dofs + n);
    Triple vertices[8] = {};
    for (int k = 0; k < shape.n_vertices * shape.dim; ++k) {
      const Index node = mesh.cells[cell * shape.n_vertices + k / shape.dim];
      vertices[k / shape.dim][k % shape.dim] = mesh.coordinates[node * shape.dim + k % shape.dim];
    }
    double* history = &result.history[cell * rules[0].size() * 2];
    for (const ReferencePoint& point : rules[facet]) {
      const Mapped at = map_point(shape, vertices, point, facet);
      if (!(at.det > 0) && (result.first_inverted < 0 || cell < result.first_inverted)) {
        result.first_inverted = cell;
      }
      const auto functions = map_functions(physics, point, at);
      Sample w[2][3];
      for (int i = 0; i < n; ++i) {
        Sample& sum = w[functions[i].field][functions[i].c];
        sum.value += state_entry(dofs[i]) * functions[i].value;
        add_to(sum.gradient, state_entry(dofs[i]), functions[i].gradient);
      }
      double k = 1 + cell % 3 + at.x[0] * at.x[0];
      double source = dot(at.x, wind);
      if (physics.on_facets) {
        k += facet + dot(at.normal, wind);
      } else {
        const double growth = source + w[0][0].value;
        source += steps * growth;
        *history++ = (steps + 1) * growth;
        *history++ = (steps + 1) * at.dV;
      }
      for (int i = 0; i < n; ++i) {
        const Function& v = functions[i];
        const Sample& own = w[v.field][v.c];
        fe[i] +=
            (v.value * (own.value + (v.c + 1) * source) + dot(v.gradient, own.gradient)) * at.dV;
        for (int j = 0; j < n; ++j) Ke[i * n + j] += coupling(physics, v, functions[j], k) * at.dV;
      }
    }
    if (physics.condensed) condense_last(n, Ke, fe);
    Ke += std::ptrdiff_t{n} * n;
    fe += n;
  }
  return result;
}

System reference_sum(const Elements& elements, System pattern) {
  std::ranges::fill(pattern.matrix, 0);
  std::ranges::fill(pattern.vector, 0);
  const std::size_t n = elements.n;
  for (std::size_t i = 0; i < elements.dofs.size(); ++i) {
    const Index row = elements.dofs[i];
    pattern.vector[row] += elements.vectors[i];
    const auto begin = pattern.columns.begin() + pattern.offsets[row];
    const auto end = pattern.columns.begin() + pattern.offsets[row + 1];
    for (std::size_t j = 0; j < n; ++j) {
      const Index column = elements.dofs[i / n * n + j];
      const auto at = std::lower_bound(begin, end, column);
      if (at == end || *at != column) throw std::logic_error("the pattern lacks an entry");
      pattern.matrix[at - pattern.columns.begin()] += elements.matrices[i * n + j];
    }
  }
  return pattern;
}

}  // namespace cementite::test
