// Projects facets onto the plane of one of them, clips their outlines there by the method of
// Sutherland and Hodgman, and maps the quadrature points of the pieces back to both facets.

#include "cementite/fem/grid/overlap/facet_overlap.hpp"

#include <algorithm>
#include <limits>

#include "cementite/fem/elements/quadrature.hpp"

namespace cementite::detail {
namespace {

using PlanePoint = std::array<double, 2>;

// Twice the signed area of a triangle.
double turn(const PlanePoint& a, const PlanePoint& b, const PlanePoint& c) {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

// A polygon, or in 2D an interval of the first coordinate.
struct Outline {
  std::array<PlanePoint, 42> corners;  // each of four cuts adds at most half, from 8
  int size = 0;

  void add(const PlanePoint& p) { corners[size++] = p; }
};

// The part of `subject` within the convex, anticlockwise `window`.
Outline clipped(Outline subject, const Outline& window) {
  if (window.size == 2) {
    subject.corners[0][0] = std::max(subject.corners[0][0], window.corners[0][0]);
    subject.corners[1][0] = std::min(subject.corners[1][0], window.corners[1][0]);
    if (subject.corners[0][0] >= subject.corners[1][0]) subject.size = 0;
    return subject;
  }
  for (int side = 0; side < window.size && subject.size > 0; ++side) {
    const PlanePoint &a = window.corners[side], &b = window.corners[(side + 1) % window.size];
    Outline kept;
    PlanePoint p = subject.corners[subject.size - 1];
    double before = turn(a, b, p);
    for (int k = 0; k < subject.size; ++k) {
      const PlanePoint& q = subject.corners[k];
      const double now = turn(a, b, q);
      if (before * now < 0) {
        const double t = before / (before - now);
        kept.add({p[0] + t * (q[0] - p[0]), p[1] + t * (q[1] - p[1])});
      }
      if (now >= 0) kept.add(q);
      p = q;
      before = now;
    }
    subject.size = kept.size < 3 ? 0 : kept.size;
    std::copy_n(kept.corners.begin(), kept.size, subject.corners.begin());
  }
  return subject;
}

// Orthonormal axes at the centre of a facet. The third is its normal.
struct FacetFrame {
  explicit FacetFrame(const SurfaceFacet& facet) : origin(facet.centre()), normal(facet.normal()) {
    const Triple edge = difference(facet.x[1], facet.x[0]);
    along = unit(plus_times(edge, -dot_product(edge, normal), normal));
    across = cross_product(normal, along);
  }

  [[nodiscard]] Triple local(const Triple& x) const {
    const Triple r = difference(x, origin);
    return {dot_product(r, along), dot_product(r, across), dot_product(r, normal)};
  }

  Triple origin, normal, along = {}, across = {};
};

// A facet in a frame's coordinates, with the inverse of its projection onto the frame's plane.
class ProjectedFacet {
 public:
  ProjectedFacet(const SurfaceFacet& facet, const FacetFrame& frame)
      : basis_(facet.basis), negligible_(1e-11 * facet.diameter()) {
    for (int k = 0; k < basis_.n_nodes; ++k) x_[k] = frame.local(facet.x[k]);
    if (basis_.quadratic() && facet.bulge() <= negligible_) basis_.n_nodes = basis_.n_vertices;
    const Triple twist = difference(difference(x_[0], x_[1]), difference(x_[3], x_[2]));
    affine_ = !basis_.quadratic() && (basis_.n_vertices < 4 || length(twist) <= negligible_);
    at_centre_ = linearised(basis_.centre());
  }

  [[nodiscard]] bool affine() const { return affine_; }

  struct Hit {
    FacetPlace at;
    double height;
  };

  // The point of the facet above p, by Newton's method.
  [[nodiscard]] Hit above(const PlanePoint& p) const {
    Hit hit = at_centre_.solve(p);
    for (int step = 0; step < 12 && !affine_; ++step) {
      const FacetPlace old = hit.at;
      hit = linearised(old).solve(p);
      if (std::abs(hit.at[0] - old[0]) + std::abs(hit.at[1] - old[1]) < 1e-7) break;
    }
    return hit;
  }

  // The anticlockwise outline of a facet that faces the frame.
  [[nodiscard]] Outline reversed_outline() const {
    Outline outline;
    for (int v = basis_.n_vertices - 1; v >= 0; --v) {
      if (bends(v)) outline.add(apex(v));
      outline.add(vertex(v));
    }
    return outline;
  }

  struct Window {
    Outline outline;
    double sign = 1;
  };

  // Convex pieces whose signed sum is the outline of the frame's own facet.
  [[nodiscard]] std::vector<Window> windows() const {
    std::vector<Window> list(1);
    for (int v = 0; v < basis_.n_vertices; ++v) {
      list[0].outline.add(vertex(v));
      if (!bends(v)) continue;
      const PlanePoint a = vertex(v), b = apex(v), c = vertex(v + 1);
      const bool outward = turn(a, b, c) > 0;
      list.push_back({{{a, outward ? b : c, outward ? c : b}, 3}, outward ? 1.0 : -1.0});
    }
    return list;
  }

 private:
  struct Linearisation {
    FacetPlace at;
    Triple x, a, b;  // the position and the two tangents

    [[nodiscard]] Hit solve(const PlanePoint& p) const {
      const double scale = 1 / (a[0] * b[1] - a[1] * b[0]), r = p[0] - x[0], s = p[1] - x[1];
      const double u = (r * b[1] - s * b[0]) * scale, v = (s * a[0] - r * a[1]) * scale;
      return {{at[0] + u, at[1] + v}, x[2] + u * a[2] + v * b[2]};
    }
  };

  [[nodiscard]] Triple sum(const NodeWeights& weights) const {
    Triple result{};
    for (int k = 0; k < basis_.n_nodes; ++k) result = plus_times(result, weights[k], x_[k]);
    return result;
  }

  [[nodiscard]] Linearisation linearised(const FacetPlace& at) const {
    return {at, sum(basis_.values(at)), sum(basis_.derivatives(at, 0)),
            basis_.n_vertices == 2 ? Triple{0, 1, 0} : sum(basis_.derivatives(at, 1))};
  }

  [[nodiscard]] PlanePoint vertex(int v) const {
    return {x_[v % basis_.n_vertices][0], x_[v % basis_.n_vertices][1]};
  }

  // The tip of the triangle that has the same area as the parabola of an edge.
  [[nodiscard]] PlanePoint apex(int edge) const {
    const PlanePoint a = vertex(edge), b = vertex(edge + 1);
    const Triple& middle = x_[basis_.n_vertices + edge];
    return {(8 * middle[0] - a[0] - b[0]) / 6, (8 * middle[1] - a[1] - b[1]) / 6};
  }

  [[nodiscard]] bool bends(int edge) const {
    if (!basis_.quadratic() || basis_.n_vertices == 2) return false;
    const PlanePoint a = vertex(edge), b = vertex(edge + 1);
    return std::abs(turn(a, apex(edge), b)) > negligible_ * std::hypot(b[0] - a[0], b[1] - a[1]);
  }

  FacetBasis basis_;
  double negligible_;
  std::array<Triple, most_facet_nodes> x_ = {};
  bool affine_ = false;
  Linearisation at_centre_ = {};
};

// A rule on the unit interval or the unit triangle whose weights add up to 1.
const std::vector<QuadraturePoint>& overlap_rule(bool interval, int degree, bool affine) {
  static const auto rules = [] {
    std::array<std::vector<QuadraturePoint>, 6> list;
    list[0] = quadrature_points(Shape::line, 6);
    for (QuadraturePoint& point : list[0]) {
      point = {{(point.coordinates[0] + 1) / 2}, point.weight / 2};
    }
    for (int k = 1; k < 6; ++k) {
      list[k] = k < 5 ? quadrature_points(Shape::triangle, 2 * k)
                      : collapsed_gauss_points(Shape::triangle, 6);
      for (QuadraturePoint& point : list[k]) point.weight *= 2;
    }
    return list;
  }();
  return rules[interval ? 0 : std::clamp(affine ? degree : degree + 2, 1, 5)];
}

// An overlap, with what decides whether a nearer facet hides it.
struct Piece {
  FacetOverlap overlap;
  ProjectedFacet other;
  PlanePoint moment = {};  // the centroid times the area
};

void add_rule(const Outline& region, double sign, int degree, const ProjectedFacet& own,
              double least_area, Piece& piece) {
  const bool interval = region.size == 2;
  const auto& rule = overlap_rule(interval, degree, own.affine() && piece.other.affine());
  FacetOverlap& overlap = piece.overlap;
  for (int k = 1; k < (interval ? 2 : region.size - 1); ++k) {
    const PlanePoint &a = region.corners[0], &b = region.corners[k];
    const PlanePoint& c = region.corners[interval ? 0 : k + 1];
    const double area = sign * (interval ? b[0] - a[0] : turn(a, b, c) / 2);
    if (std::abs(area) < least_area) continue;
    overlap.area += area;
    for (const QuadraturePoint& point : rule) {
      const double u = point.coordinates[0], v = point.coordinates[1];
      const PlanePoint p = {a[0] + u * (b[0] - a[0]) + v * (c[0] - a[0]),
                            a[1] + u * (b[1] - a[1]) + v * (c[1] - a[1])};
      const auto here = own.above(p), there = piece.other.above(p);
      const double gap = std::abs(there.height - here.height), weight = area * point.weight;
      overlap.least_gap = std::min(overlap.least_gap, gap);
      overlap.most_gap = std::max(overlap.most_gap, gap);
      overlap.penetration = std::max(overlap.penetration, here.height - there.height);
      overlap.points.push_back({here.at, there.at, weight});
      piece.moment = {piece.moment[0] + weight * p[0], piece.moment[1] + weight * p[1]};
    }
  }
}

FacetPlace clamped(const FacetBasis& basis, const FacetPlace& at) {
  if (basis.n_vertices != 3) return {std::clamp(at[0], -1.0, 1.0), std::clamp(at[1], -1.0, 1.0)};
  const double excess = std::max(0.0, at[0] + at[1] - 1) / 2;
  return {std::clamp(at[0] - excess, 0.0, 1.0), std::clamp(at[1] - excess, 0.0, 1.0)};
}

}  // namespace

std::vector<FacetOverlap> find_overlaps(const SurfaceFacet& facet,
                                        const std::vector<SurfaceFacet>& others,
                                        const std::vector<Index>& candidates, int degree) {
  if (candidates.empty()) return {};
  const FacetFrame frame(facet);
  const ProjectedFacet own(facet, frame);
  const auto windows = own.windows();
  const double least_area = 1e-12 * facet.area(), size = facet.diameter();
  std::vector<Piece> pieces;
  for (const Index k : candidates) {
    // Facets face each other if their normals are within 60 degrees of opposite.
    if (dot_product(frame.normal, others[k].normal()) > -0.5) continue;
    Piece piece{{k, 0, std::numeric_limits<double>::infinity()}, {others[k], frame}};
    const Outline outline = piece.other.reversed_outline();
    for (const auto& [window, sign] : windows) {
      add_rule(clipped(outline, window), sign, degree, own, least_area, piece);
    }
    if (piece.overlap.area > least_area && std::isfinite(piece.overlap.most_gap) &&
        piece.overlap.least_gap <= facet.reach + others[k].reach + 1e-9 * size) {
      pieces.push_back(std::move(piece));
    }
  }
  std::vector<FacetOverlap> overlaps;
  for (Piece& piece : pieces) {
    const double area = piece.overlap.area;
    const PlanePoint p = {piece.moment[0] / area, piece.moment[1] / area};
    const auto hides = [&](const Piece& nearer) {
      if (nearer.overlap.most_gap >= piece.overlap.least_gap) return false;
      const auto hit = nearer.other.above(p);
      return hit.at == clamped(others[nearer.overlap.other].basis, hit.at) &&
             std::abs(hit.height - piece.other.above(p).height) > 1e-3 * size;
    };
    if (std::ranges::none_of(pieces, hides)) overlaps.push_back(std::move(piece.overlap));
  }
  return overlaps;
}

FacetPlace project_onto(const SurfaceFacet& facet, const Triple& x) {
  const FacetFrame frame(facet);
  const Triple p = frame.local(x);
  return clamped(facet.basis, ProjectedFacet(facet, frame).above({p[0], p[1]}).at);
}

}  // namespace cementite::detail
