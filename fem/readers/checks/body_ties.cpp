// Two meshes of one curved surface touch only here and there. Between those places, a gap is tied
// if the faceting explains it, while a true clearance beside the contact stays open.

#include "cementite/fem/readers/checks/body_ties.hpp"

#include <algorithm>
#include <map>

#include "cementite/core/host/chunks.hpp"
#include "cementite/fem/grid/overlap/facet_overlap.hpp"
#include "cementite/fem/grid/overlap/facet_tree.hpp"
#include "cementite/fem/grid/overlap/mesh_facets.hpp"
#include "cementite/fem/readers/checks/surface_pieces.hpp"

namespace cementite::detail {
namespace {

// For each facet, a bound on its distance from the smooth surface that it approximates. For a flat
// facet that is twice the sagitta of the arc that the normals of its neighbours imply.
std::vector<double> faceting_errors(const std::vector<SurfaceFacet>& facets,
                                    const std::vector<KeyedFacet>& boundary) {
  constexpr double smooth = 0.64;  // the cosine of 50 degrees; a sharper bend is an edge
  std::vector<std::pair<Index, Index>> at_nodes;
  std::vector<Triple> normals;
  normals.reserve(facets.size());
  for (Index k = 0; k < std::ssize(facets); ++k) {
    normals.push_back(facets[k].normal());
    for (int v = 0; v < facets[k].basis.n_vertices; ++v)
      at_nodes.emplace_back(boundary[k].key[v], k);
  }
  std::ranges::sort(at_nodes);
  std::vector<double> errors(facets.size());
  for (const auto& [node, k] : at_nodes) {
    const SurfaceFacet& facet = facets[k];
    if (const double bulge = facet.bulge(); bulge > facet.reach) {
      errors[k] = bulge / 4;
      continue;
    }
    auto next = std::ranges::lower_bound(at_nodes, std::pair(node, 0));
    for (; next != at_nodes.end() && next->first == node; ++next) {
      if (dot_product(normals[k], normals[next->second]) < smooth) continue;
      const Triple bend = difference(normals[next->second], normals[k]);
      for (int v = 1; v < facet.basis.n_vertices; ++v) {
        errors[k] = std::max(errors[k],
                             std::abs(dot_product(bend, difference(facet.x[v], facet.x[0]))) / 4);
      }
    }
  }
  return errors;
}

struct FacetsInContact {
  Index facet, other;
  double own_share, other_share;  // of their areas
  double tolerance;
  bool crossing;
};

class BodyTieSearch {
 public:
  BodyTieSearch(const MeshData& mesh, const std::vector<KeyedFacet>& boundary,
                const std::set<std::pair<Index, Index>>& touching, const std::vector<bool>& tied) {
    const std::vector<Index> of_cells = find_bodies(mesh);
    for (const auto& [a, b] : touching) pairs_.insert(std::minmax(of_cells[a], of_cells[b]));
    std::vector<FacetIndex> list(boundary.size());
    std::ranges::transform(boundary, list.begin(), &KeyedFacet::facet);
    facets_ = surface_facets(mesh, list);
    const CellTable table = cell_table(mesh);
    for (std::size_t k = 0; k < list.size(); ++k) {
      const Index cell = list[k].cell;
      const auto is_tied = [&](Index node) { return node < 0 || (!tied.empty() && tied[node]); };
      bodies_.push_back(of_cells[cell]);
      tied_.push_back(std::ranges::all_of(boundary[k].key, is_tied));
      facets_[k].reach =
          coincidence_tolerance(shortest_edge(mesh, cell, table[cell]), facets_[k].x[0]);
    }
    errors_ = faceting_errors(facets_, boundary);
    for (std::size_t k = 0; k < list.size(); ++k) facets_[k].reach += errors_[k];
  }

  [[nodiscard]] std::vector<BodyTie> ties() const {
    const FacetTree tree(facets_);
    const auto all = join_chunks(static_cast<Index>(facets_.size()), [&](Index begin, Index end) {
      std::vector<FacetsInContact> found;
      for (Index k = begin; k < end; ++k) add_contacts(tree, k, found);
      return found;
    });
    std::map<std::pair<Index, Index>, std::vector<FacetsInContact>> by_bodies;
    for (const FacetsInContact& one : all) {
      by_bodies[{bodies_[one.facet], bodies_[one.other]}].push_back(one);
    }
    std::vector<BodyTie> list;
    for (const auto& entry : by_bodies) {
      BodyTie tie;
      double excess = 0, most = 0;
      bool touch = pairs_.contains(entry.first);
      for (const FacetsInContact& one : entry.second) {
        tie.secondary.push_back(one.facet);
        tie.primary.push_back(one.other);
        tie.tolerance = std::max(tie.tolerance, one.tolerance);
        excess += one.own_share - one.other_share;
        const auto [lesser, greater] = std::minmax(one.own_share, one.other_share);
        most = std::max(most, greater);
        tie.meshes_differ = tie.meshes_differ || (greater > 0.1 && lesser < 0.9);
        touch = touch || one.crossing;
      }
      if (excess < -1e-3) std::swap(tie.secondary, tie.primary);
      if (touch && most > 4e-3) list.push_back(std::move(tie));
    }
    return list;
  }

 private:
  void add_contacts(const FacetTree& tree, Index k, std::vector<FacetsInContact>& found) const {
    const SurfaceFacet& facet = facets_[k];
    std::vector<Index> candidates = tree.near(facet);
    std::erase_if(candidates, [&](Index other) {
      return bodies_[k] >= bodies_[other] || (tied_[k] && tied_[other]);
    });
    for (const FacetOverlap& overlap : find_overlaps(facet, facets_, candidates, 2)) {
      const SurfaceFacet& other = facets_[overlap.other];
      const double faceting = errors_[k] + errors_[overlap.other];
      const double rounding = facet.reach + other.reach - faceting;
      // A fillet or a chamfer that rises from a flat face is not the same surface as that face.
      const bool both_curved = is_curved(k) && is_curved(overlap.other);
      const FacetsInContact contact{k,
                                    overlap.other,
                                    overlap.area / facet.area(),
                                    overlap.area / other.area(),
                                    1.5 * overlap.most_gap + rounding,
                                    overlap.penetration > rounding};
      if (overlap.most_gap <= rounding + (both_curved ? faceting : 0) &&
          std::max(contact.own_share, contact.other_share) > 1e-9) {
        found.push_back(contact);
      }
    }
  }

  [[nodiscard]] bool is_curved(Index k) const { return errors_[k] > 0.1 * facets_[k].reach; }

  std::set<std::pair<Index, Index>> pairs_;  // of bodies, the lower one first
  std::vector<SurfaceFacet> facets_;
  std::vector<Index> bodies_;  // [facet]
  std::vector<bool> tied_;
  std::vector<double> errors_;
};

}  // namespace

std::vector<BodyTie> find_body_ties(const MeshData& mesh, const std::vector<KeyedFacet>& boundary,
                                    const std::set<std::pair<Index, Index>>& touching,
                                    const std::vector<bool>& tied) {
  return BodyTieSearch(mesh, boundary, touching, tied).ties();
}

}  // namespace cementite::detail
