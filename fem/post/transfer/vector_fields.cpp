// Takes the moments of an old edge or face field over the new edges, faces and cells. Those of a
// merged cell are summed over its children, so they are exact although the old field has kinks. The
// transfer then commutes with the curl and the divergence.

#include <cmath>

#include "cementite/fem/dofs/moments/moment_rules.hpp"
#include "cementite/fem/elements/piola/vector_basis.hpp"
#include "cementite/fem/post/detail/piola_field.hpp"
#include "cementite/fem/post/detail/point_fit.hpp"
#include "cementite/fem/post/transfer/fields.hpp"

namespace cementite::detail {
namespace {

struct WeightTerm {
  Monomial monomial;
  Vec<3> factor;
};

// Each dof is the mean over its entity of the field times a polynomial, its weight.
struct WeightPolynomials {
  std::vector<int> offsets = {0};  // [kind][node of the field][orientation], and the end
  std::vector<WeightTerm> terms = {};

  // The first weight of an entity is constant, so its size tells the points' shares of the measure.
  void add(Shape shape, int order, const VectorBasis::Entity& entity) {
    std::vector<QuadraturePoint> points;
    double total = 0;
    for (std::size_t q = 0; q < entity.points.size(); ++q) {
      const ReferencePoint &x = entity.points[q], &w = entity.weights[0][0][q];
      points.push_back({{x[0], x[1], x[2]}, std::hypot(w[0], w[1], w[2])});
      total += points.back().weight;
    }
    const PointFit fit = fit_of_degree(shape, order, points);
    for (int k = 0; k < entity.n_nodes * most_orientations; ++k) {
      const std::size_t orientation = k % most_orientations;
      for (std::size_t m = 0; m < fit.monomials.size() && orientation < entity.weights.size();
           ++m) {
        Vec<3> factor{};
        for (std::size_t q = 0; q < points.size(); ++q) {
          const ReferencePoint& w = entity.weights[orientation][k / most_orientations][q];
          factor += fit.coefficients[m * points.size() + q] * total / points[q].weight *
                    Vec<3>{w[0], w[1], w[2]};
        }
        terms.push_back({fit.monomials[m], factor});
      }
      offsets.push_back(static_cast<int>(terms.size()));
    }
  }
};

WeightPolynomials weight_polynomials(const HandlerField& field) {
  WeightPolynomials all;
  for (const CellKind kind : field.dofs.grid().kinds()) {
    const std::size_t end =
        all.offsets.size() + std::size_t{most_orientations} * field.info.n_nodes;
    if (const VectorBasis* basis = vector_basis_on(field.dofs, field.info, kind)) {
      for (const auto& entity : basis->entities()) all.add(kind.shape, field.info.order, entity);
    }
    all.offsets.resize(end, static_cast<int>(all.terms.size()));
  }
  return all;
}

// The old field in one source, pulled back to the reference shape of a new cell.
class PulledField {
 public:
  KOKKOS_INLINE_FUNCTION PulledField(const VectorBasisView& basis, const SourceField& old,
                                     Index source, const AffineMap& map, bool covariant)
      : basis_(&basis), map_(map) {
    const Tensor<3> pull = covariant ? transpose(map.jacobian) : adjugate(map.jacobian);
    const Orientations orientations = old.orientations(source);
    for (int m = 0; m < basis.n_monomials; ++m) {
      Vec<3> sum{};
      for (int n = 0; n < basis.size; ++n) {
        const int f = function_of(basis.nodes[n], orientations);
        const double value = *old.at(source, n);
        sum += (f < 0 ? -value : value) * basis.coefficients[abs(f) * basis.n_monomials + m];
      }
      factors_[m] = dot(pull, sum);
    }
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Vec<3> at(const Vec<3>& x) const {
    const Vec<3> y = map_(x);
    Vec<3> sum{};
    for (int m = 0; m < basis_->n_monomials; ++m)
      sum += monomial_at(basis_->monomials[m], y) * factors_[m];
    return sum;
  }

 private:
  const VectorBasisView* basis_;
  AffineMap map_;
  Vec<3> factors_[BasisView::max_size];  // order 3 on a hexahedron has 63 monomials
};

// An edge or a face of a reference shape, or of its image under a map.
struct FlatEntity {
  Vec<3> centre = {};
  Vec<3> extent = {};  // an edge's tangent or a face's normal, as long as its measure

  template <class Map>
  CEMENTITE_INLINE FlatEntity(const ShapeFrame& frame, const ShapeEntity& entity, const Map& map) {
    const auto vertex = [&](int k) { return map(frame.vertices[entity.vertices[k]]); };
    for (int k = 0; k < entity.size; ++k) centre += vertex(k) / entity.size;
    extent = vertex(1) - vertex(0);
    if (entity.size > 2) extent = cross(extent, vertex(2) - vertex(0));
  }
};

// A thread for each new node.
struct TakeMoments {
  CellLinksView links;
  SourceField old;
  FieldColumns columns;
  const VectorBasisView* old_bases;
  MomentRulesView rules;
  const int* weight_offsets;
  const WeightTerm* weight_terms;
  bool same_order;
  double* u;

  KOKKOS_FUNCTION void operator()(Index node) const {
    const int local = columns.local(node);
    if (local < 0) return;
    const Index cell = columns.cell(node);
    const MomentRule& rule = rules.rule(node);
    const int orientation = rules.orientation(node);
    double& moment = u[columns.first_dofs[node]];
    for (Index k = links.first(cell); k < links.first(cell + 1); ++k) {
      const CellLink link = links.link(k);
      if (!links.is_merged(cell) && link.descent == 0 && same_order &&
          orientation == orientation_of(rule.oriented, old.orientations(link.source))) {
        moment = *old.at(link.source, local);
        return;
      }
      const AffineMap map = links.to_source(cell, link);
      const PulledField field(old_bases[links.kind(link.source)], old, link.source, map,
                              rules.covariant);
      if (links.is_merged(cell)) {
        moment += share_of_child(node, map.inverse(), field);
        continue;
      }
      const Vec<3>* weights = rules.weights + rule.first_weight + orientation * rule.n_points;
      for (int q = 0; q < rule.n_points; ++q)
        moment += dot(weights[q], field.at(point(cell, rule, q)));
    }
  }

  [[nodiscard]] CEMENTITE_INLINE Vec<3> point(Index cell, const MomentRule& rule, int q) const {
    const double* linear = rules.linear + GlobalIndex{8} * (rule.first_point + q);
    return links.new_frame(cell).point([&](int v) { return linear[v]; });
  }

  // What the entities of one child add to a moment of its parent. A child has its parent's shape,
  // and thus its rules.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double share_of_child(Index node, const AffineMap& up,
                                                             const PulledField& field) const {
    const Index cell = columns.cell(node);
    const GlobalIndex first_rule = GlobalIndex{links.grid.kind_number(cell)} * rules.n_nodes;
    const int* terms = weight_offsets + (first_rule + columns.local(node)) * most_orientations +
                       rules.orientation(node);
    double moment = 0;
    for (int n = 0; n < rules.n_nodes; ++n) {
      const MomentRule& part = rules.rules[first_rule + n];
      if (part.place > 0 || part.n_points == 0) continue;
      const double share = overlap(cell, rules.rule(node).vertices[0], part.vertices[0], up);
      if (share == 0) continue;
      double sum = 0, total = 0;
      for (int q = 0; q < part.n_points; ++q) {
        const Vec<3> x = up(point(cell, part, q));
        Vec<3> weight{};
        for (int t = terms[0]; t < terms[1]; ++t)
          weight += monomial_at(weight_terms[t].monomial, x) * weight_terms[t].factor;
        const double size = norm(rules.weights[part.first_weight + q]);
        sum += size * dot(weight, field.at(x));
        total += size;
      }
      moment += share * sum / total;
    }
    return moment;
  }

  // The share of a parent's entity that a child's entity covers, divided among the children that
  // have the latter. An entity without vertices is the inside of the cell.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double overlap(Index cell, const ShapeEntity& of_parent,
                                                      const ShapeEntity& of_child,
                                                      const AffineMap& up) const {
    if (of_parent.size != of_child.size) return 0;
    if (of_parent.size == 0) return det(up.jacobian);
    const FlatEntity whole(links.new_frame(cell), of_parent, [](const Vec<3>& x) { return x; });
    const FlatEntity part(links.new_frame(cell), of_child, up);
    const Vec<3> offset = part.centre - whole.centre;
    const double distance =
        of_parent.size == 2 ? norm(cross(offset, whole.extent)) : abs(dot(offset, whole.extent));
    if (distance > 1e-11) return 0;
    return norm(part.extent) / norm(whole.extent) /
           links.for_each_source(cell, part.centre, [](Index, const Vec<3>&) {});
  }
};

}  // namespace

void take_moments(const CellLinks& links, const HandlerField& from, const SourceField& old,
                  const HandlerField& to, double* new_u) {
  const ExecutionSpace& space = links.space();
  const char* label = "Cementite::transfer::moments";
  const PiolaField field(from.dofs, from.info);
  const MomentRules rules(to.dofs, to.info);
  const WeightPolynomials weights = weight_polynomials(to);
  const auto offsets = to_device(space, label, weights.offsets);
  const auto terms = to_device(space, label, weights.terms);
  for_each(space, label, numbering(to.dofs).n_owned_nodes,
           TakeMoments{links.view(), old, columns_of(to), field.view().bases, rules.view(),
                       offsets.data(), terms.data(), from.info.order == to.info.order, new_u});
  space.fence();  // the kernel reads the tables
}

}  // namespace cementite::detail
