// The periodic equations of edge and face elements. An edge or a face of the mirror and its partner
// have frames of their own, so a dof of one is a combination of the dofs of the other.

#include <algorithm>
#include <cmath>
#include <map>

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/multi_point/periodic_equations.hpp"
#include "cementite/fem/dofs/multi_point/periodic_pairs.hpp"
#include "cementite/fem/elements/piola/vector_basis.hpp"

namespace cementite::detail {
namespace {

HostPoint on_host(const Vec<3>& x) { return {x[0], x[1], x[2]}; }
Vec<3> in_space(const HostPoint& x) { return {x[0], x[1], x[2]}; }

struct FramedSide {
  DeviceArray<Index> list;
  NodesInSpace nodes;
  std::vector<NodeFrame> frames;

  FramedSide(const FieldNodes& field, const MomentRules& rules, const std::string& set)
      : list(field.on_sets({set})), nodes(side_of(field, set, list)), frames(rules.frames(list)) {}

  // One node of each edge or face that has so many.
  [[nodiscard]] NodesInSpace in_place(int place) const {
    NodesInSpace some{{}, {}, nodes.box};
    for (std::size_t k = 0; k < frames.size(); ++k) {
      if (frames[k].place != place) continue;
      some.points.push_back(nodes.points[k]);
      some.first_dofs.push_back(nodes.first_dofs[k]);
    }
    return some;
  }
};

// Returns the dofs of each mirror entity's partner, in their order, by NodeFrame::entity_key.
std::map<Index, std::vector<Index>> partner_dofs(const FieldNodes& nodes, const Periodic& condition,
                                                 const PeriodicPair& pair, const FramedSide& mirror,
                                                 const FramedSide& image) {
  double last = 0;
  for (const FramedSide* side : {&mirror, &image}) {
    for (const NodeFrame& frame : side->frames) last = std::max<double>(last, frame.place);
  }
  const auto n_places = static_cast<int>(nodes.ranks().max(last)) + 1;
  std::map<Index, std::vector<Index>> dofs;
  for (int place = 0; place < n_places; ++place) {
    const auto partners = match_sides(nodes, pair, mirror.in_place(place), image.in_place(place),
                                      condition.tolerance);
    auto next = partners.begin();
    for (const NodeFrame& frame : mirror.frames) {
      if (frame.place == place) dofs[frame.entity_key].push_back((next++)->first_dof);
    }
  }
  return dofs;
}

// A point of the entity that no rotation or reflection of its frame leaves in place.
HostPoint marker(const NodeFrame& frame, int orientation) {
  const ShapeEntity turned = oriented({frame.n_vertices, {0, 1, 2, 3}}, orientation);
  const Vec<3> first = frame.vertices[turned.vertices[0]];
  return on_host(first + 0.3 * (frame.vertices[turned.vertices[1]] - first) +
                 0.1 * (frame.vertices[turned.vertices[turned.size - 1]] - first));
}

// [mirror node]: the orientation, relative to its partner's frame, into which its frame is mapped.
std::vector<MatchedNode> relative_orientations(const FieldNodes& nodes, const Periodic& condition,
                                               const PeriodicPair& pair, const FramedSide& mirror,
                                               const FramedSide& image) {
  NodesInSpace own{{}, {}, mirror.nodes.box}, offered{{}, {}, image.nodes.box};
  for (const NodeFrame& frame : mirror.frames) own.points.push_back(marker(frame, 0));
  for (const NodeFrame& frame : image.frames) {
    const int count = frame.place > 0 ? 0 : frame.n_vertices == 2 ? 2 : 2 * frame.n_vertices;
    for (int orientation = 0; orientation < count; ++orientation) {
      offered.points.push_back(marker(frame, orientation));
      offered.first_dofs.push_back(orientation);
    }
  }
  offered.box = common_box(nodes.ranks(), offered.points).value();
  const int dim = nodes.dofs().grid().dimension();
  return nearest_nodes(nodes.ranks(), mapped_points(nodes, pair, own, image.nodes, dim), offered,
                       reach_of(mirror.nodes, image.nodes, condition.tolerance));
}

// The tangents that an edge element's moments take, or the normal that a face element's do, from
// the first, second and last vertex of a frame.
std::vector<Vec<3>> directions(const HostPoint* corners, int n_vertices, bool covariant) {
  const Vec<3> a = in_space(corners[1]) - in_space(corners[0]);
  const Vec<3> b = in_space(corners[2]) - in_space(corners[0]);
  if (covariant) return {a, b};
  return {cross(a, n_vertices == 2 ? Vec<3>{0, 0, 1} : b)};
}

// Returns 1 or -1 if R takes the image's directions to that multiple of the mirror's, and else 0.
int sign_between(const Tensor<3>& R, const std::vector<Vec<3>>& mirror,
                 const std::vector<Vec<3>>& image) {
  for (const int sign : {1, -1}) {
    bool fits = true;
    for (std::size_t k = 0; k < mirror.size(); ++k) {
      fits = fits && norm(dot(mirror[k], R) - sign * image[k]) <= 1e-6 * norm(image[k]);
    }
    if (fits) return sign;
  }
  return 0;
}

}  // namespace

void add_moment_equations(const FieldNodes& nodes, const Periodic& condition,
                          const PeriodicPair& pair, PeriodicEquations& result) {
  const FieldInfo& field = nodes.field();
  const GridBase& grid = nodes.dofs().grid();
  const int dim = grid.dimension();
  const std::vector<double> entries = checked_rotation(nodes, pair, dim);
  Tensor<3> R{};
  for (int k = 0; k < dim * dim; ++k) R[k / dim][k % dim] = entries[k];

  const MomentRules rules(nodes.dofs(), field);
  const FramedSide mirror(nodes, rules, pair.mirror), image(nodes, rules, pair.image);
  const auto partners = partner_dofs(nodes, condition, pair, mirror, image);
  const auto orientations = relative_orientations(nodes, condition, pair, mirror, image);
  const auto mapped = [&](const std::vector<HostPoint>& points) {
    return mapped_points(nodes, pair, {points, {}, mirror.nodes.box}, image.nodes, dim);
  };
  std::vector<HostPoint> corners;
  for (const NodeFrame& frame : mirror.frames) {
    for (const int v : {0, 1, frame.n_vertices - 1}) corners.push_back(on_host(frame.vertices[v]));
  }
  const std::vector<HostPoint> mapped_corners = mapped(corners);
  result.matches.push_back(
      {corners, mapped_corners, reach_of(mirror.nodes, image.nodes, condition.tolerance)});
  const bool jumps = nodes.projects(condition.jump);
  const Moments moments = jumps ? rules.moments(mirror.list) : Moments{};
  const std::vector<HostPoint> mapped_samples = mapped(moments.points);

  std::string complaint;
  for (std::size_t i = 0; i < mirror.frames.size(); ++i) {
    const NodeFrame& frame = mirror.frames[i];
    const bool covariant = field.family == Family::nedelec;
    const int sign = sign_between(R, directions(&corners[3 * i], frame.n_vertices, covariant),
                                  directions(&mapped_corners[3 * i], frame.n_vertices, covariant));
    const Index orientation = orientations[i].first_dof;
    if (sign == 0 || orientation < 0) {
      complaint = text("cannot match the edge or face at ",
                       describe_point(mirror.nodes.points[i], dim), " of '", pair.mirror, "': ",
                       orientation < 0
                           ? "its partner has other corners; mesh both sides alike"
                           : "the pair's rotation does not undo its map; give the rotation that "
                             "takes the image's directions to the mirror's, or its negative");
      break;
    }
    const auto& entity = VectorBasis::of(grid.kinds()[frame.kind].shape, field.family, field.order)
                             .entities()[frame.entity];
    MultiPointConstraint equation{mirror.nodes.first_dofs[i], {}, 0};
    for (int m = 0; m < entity.n_nodes; ++m) {
      const double weight = entity.transformations[orientation][frame.place * entity.n_nodes + m];
      if (weight != 0) equation.terms.push_back({partners.at(frame.entity_key)[m], sign * weight});
    }
    for (Index q = jumps ? moments.offsets[i] : 0; jumps && q < moments.offsets[i + 1]; ++q) {
      const Index here = result.sample(moments.points[q]), there = result.sample(mapped_samples[q]);
      const Vec<3> weight = in_space(moments.weights[q]), turned = dot(weight, R);
      for (int d = 0; d < dim; ++d) {
        equation.terms.insert(equation.terms.end(),
                              {{here + d, weight[d]}, {there + d, -turned[d]}});
      }
    }
    result.equations.push_back(std::move(equation));
  }
  refuse_if_any(nodes, complaint);
}

}  // namespace cementite::detail
