#include "cementite/fem/readers/checks/contacts.hpp"

#include <algorithm>
#include <map>

#include "cementite/core/detail/chunks.hpp"
#include "cementite/fem/grid/connectivity/disjoint_sets.hpp"
#include "cementite/fem/readers/checks/piece_tree.hpp"

namespace cementite::detail {
namespace {

/// The cosine from which two pieces count as parallel.
constexpr double parallel = 0.9;

int shared_nodes(const FacetKey& a, const FacetKey& b) {
  return static_cast<int>(std::ranges::count_if(
      a, [&](Index node) { return node >= 0 && std::ranges::find(b, node) != b.end(); }));
}

bool overlap_in_projection(const SurfacePiece& a, const SurfacePiece& b) {
  const double margin = 2 * std::max(a.tolerance, b.tolerance);
  return a.depth(b.vertices()) > margin && b.depth(a.vertices()) > margin;
}

/// Whether b lies in a's plane, and not wholly behind it as the far side of a thin wall does.
bool is_flush(const SurfacePiece& a, const SurfacePiece& b, double tolerance, double slack) {
  bool in_front = false;
  for (const Triple& x : b.vertices()) {
    const double height = a.height(x);
    if (std::abs(height) > tolerance + slack) return false;
    in_front = in_front || height >= -tolerance;
  }
  return in_front;
}

bool has_vertex_on(const SurfacePiece& a, const SurfacePiece& b, double reach) {
  return std::ranges::any_of(a.vertices(), [&](const Triple& x) { return b.is_near(x, reach); });
}

/// Whether a vertex of a reaches the curved surface that b stands for, or goes through it. Flat
/// pieces alone would close a narrow gap between two such surfaces.
bool reaches(const SurfacePiece& a, const SurfacePiece& b, double tolerance) {
  return std::ranges::any_of(a.vertices(), [&](const Triple& x) {
    return b.depth({&x, 1}) >= -tolerance &&
           b.true_height(x) <= tolerance + (a.slack + b.slack) / 16;
  });
}

/// Where an edge of a passes through b, by more than `reach`.
std::optional<Triple> piercing(const SurfacePiece& a, const SurfacePiece& b, double reach) {
  for (int v = 0; v < (a.n_vertices == 3 ? 3 : a.n_vertices - 1); ++v) {
    const Triple& from = a.x[v];
    const Triple& to = a.x[(v + 1) % a.n_vertices];
    const double above = b.height(from);
    const double below = b.height(to);
    if (std::min(above, below) > -reach || std::max(above, below) < reach) continue;
    const Triple point = plus_times(from, above / (above - below), difference(to, from));
    if (b.depth({&point, 1}) > reach) return point;
  }
  return std::nullopt;
}

class Search {
 public:
  Search(const MeshData& mesh, const std::vector<KeyedFacet>& boundary)
      : mesh_(mesh), table_(cell_table(mesh)), boundary_(boundary) {}

  Contacts in_solid() {
    make_pieces(static_cast<Index>(boundary_.size()), [&](Index k) { return boundary_[k].facet; });
    const std::vector<Index> shells = find_shells();
    const PieceTree tree(pieces_, shells);
    twinned_.resize(boundary_.size());
    tree.for_each_close_pair([&](const auto& a, const auto& b) { compare(a, b); });
    for (const auto& [a, b] : unlike_) {
      if (!twinned_[a->owner] && !twinned_[b->owner])
        note(Contact::nonconforming, *a, *b, a->centre());
    }
    add_one_of_each(shells);
    // Not by address alone, so that each run names the same place.
    std::ranges::sort(maybe_buried_, {},
                      [](const SurfacePiece* piece) { return std::pair(piece->owner, piece); });
    maybe_buried_.erase(std::unique(maybe_buried_.begin(), maybe_buried_.end()),
                        maybe_buried_.end());
    for (const SurfacePiece* piece : maybe_buried_) {
      if (!twinned_[piece->owner] && !found_[Contact::bodies_overlap]) look_outward(tree, *piece);
    }
    return found_;
  }

  /// Surfaces and lines have no inside. They meet where a vertex of their rim lies on a cell.
  Contacts in_space() {
    make_pieces(table_.n_cells(), [](Index cell) { return FacetIndex{cell, -1}; });
    const PieceTree tree(pieces_, std::vector<Index>(table_.n_cells()));
    for (const KeyedFacet& rim : boundary_) {
      const Index cell = rim.facet.cell;
      const double thickness = shortest_edge(mesh_, cell, table_[cell]);
      for (const Index node : rim.key) {
        if (node < 0) break;
        const Triple x = position(mesh_, node);
        tree.for_each_at(x, [&](const SurfacePiece& piece) {
          const auto nodes = table_[piece.owner].first(n_nodes(mesh_.kind(piece.owner).shape));
          const double reach = std::min(piece.tolerance, coincidence_tolerance(thickness, x));
          if (std::ranges::count(nodes, node) > 0 || !piece.is_near(x, reach)) return;
          const bool apart = !in_one_body(cell, piece.owner);
          if (!apart && std::ranges::any_of(nodes, [&](Index n) { return lies_at(n, x, reach); }))
            return;
          auto& contact = found_[apart ? Contact::bodies_touch : Contact::nonconforming];
          if (!contact) contact = Contact{cell, piece.owner, x};
        });
      }
    }
    return found_;
  }

 private:
  template <class At>
  void make_pieces(Index count, const At& at) {
    chunks_ = map_chunks(count, [&](Index begin, Index end) {
      std::vector<SurfacePiece> pieces;
      pieces.reserve(std::size_t{2} * (end - begin));
      for (Index k = begin; k < end; ++k) {
        // A facet's cell lies anywhere in memory, and to wait for each would take most of the time.
        if (k + 16 < end) __builtin_prefetch(table_[at(k + 16).cell].data());
        add_pieces(mesh_, table_, at(k), k, pieces);
      }
      return pieces;
    });
    for (const auto& chunk : chunks_) {
      for (const SurfacePiece& piece : chunk) pieces_.push_back(&piece);
    }
  }

  /// For each facet of the boundary, the closed surface that it is a part of.
  [[nodiscard]] std::vector<Index> find_shells() const {
    DisjointSets nodes(table_.n_nodes);
    for (const KeyedFacet& facet : boundary_) {
      for (const Index node : facet.key) {
        if (node >= 0) nodes.unite(facet.key[0], node);
      }
    }
    std::vector<Index> shells;
    shells.reserve(boundary_.size());
    for (const KeyedFacet& facet : boundary_) shells.push_back(nodes.find(facet.key[0]));
    return shells;
  }

  /// The bodies cost a pass over all facets, which a sound mesh never needs.
  bool in_one_body(Index cell, Index other) {
    if (bodies_.empty()) bodies_ = find_bodies(mesh_);
    return bodies_[cell] == bodies_[other];
  }

  [[nodiscard]] Index cell_of(const SurfacePiece& piece) const {
    return boundary_[piece.owner].facet.cell;
  }

  [[nodiscard]] bool lies_at(Index node, const Triple& x, double reach) const {
    return node >= 0 && length(difference(position(mesh_, node), x)) <= reach;
  }

  [[nodiscard]] bool are_twins(const FacetKey& a, const FacetKey& b, double reach) const {
    return std::ranges::count(a, -1) == std::ranges::count(b, -1) &&
           std::ranges::all_of(a, [&](Index node) {
             return node < 0 || std::ranges::any_of(b, [&](Index other) {
                      return lies_at(other, position(mesh_, node), reach);
                    });
           });
  }

  /// Whether two triangles on an edge, and two more on the edge across, make one quadrilateral that
  /// the cells on its two sides have cut along different diagonals.
  [[nodiscard]] bool cut_differently(const KeyedFacet& a, const KeyedFacet& b) const {
    if (a.key[2] < 0 || a.key[3] >= 0 || b.key[3] >= 0) return false;
    std::vector<Index> tips;
    std::vector<Index> edge;
    std::ranges::set_symmetric_difference(a.key, b.key, std::back_inserter(tips), std::greater());
    std::ranges::set_intersection(a.key, b.key, std::back_inserter(edge), std::greater());
    return std::ranges::all_of(std::span(edge).first(2), [&](Index end) {
      const FacetKey key = facet_key(std::array{tips[0], tips[1], end}, {3, {0, 1, 2}});
      const auto found = std::ranges::lower_bound(boundary_, key, {}, &KeyedFacet::key);
      return found != boundary_.end() && found->key == key && found->facet.cell != a.facet.cell;
    });
  }

  void note(Contact::Kind kind, const SurfacePiece& a, const SurfacePiece& b, const Triple& place) {
    if (!found_[kind]) found_[kind] = Contact{cell_of(a), cell_of(b), place};
  }

  void note_overlap(const SurfacePiece& a, const SurfacePiece& b, const Triple& place) {
    note(in_one_body(cell_of(a), cell_of(b)) ? Contact::self_overlap : Contact::bodies_overlap, a,
         b, place);
  }

  void compare(const SurfacePiece& a, const SurfacePiece& b) {
    if (cell_of(a) == cell_of(b)) return;
    const int shared = shared_nodes(boundary_[a.owner].key, boundary_[b.owner].key);
    const double cosine = dot_product(a.normal, b.normal);
    if (cosine < -parallel) return compare_facing(a, b, shared);
    if (shared > 0) return;
    const double tolerance = std::min(a.tolerance, b.tolerance);
    const double reach = a.tolerance + b.tolerance + a.slack + b.slack;
    if (cosine > parallel && is_flush(a, b, tolerance, 0) && overlap_in_projection(a, b)) {
      note_overlap(a, b, b.centre());
    } else if (const auto point = piercing(a, b, reach)) {
      note_overlap(a, b, *point);
    } else if (const auto other = piercing(b, a, reach)) {
      note_overlap(a, b, *other);
    } else if (has_vertex_on(a, b, tolerance) || has_vertex_on(b, a, tolerance)) {
      // Meshes on one lattice run into each other at their edges, where nothing pierces.
      maybe_buried_.insert(maybe_buried_.end(), {&a, &b});
    }
  }

  void compare_facing(const SurfacePiece& a, const SurfacePiece& b, int shared) {
    const KeyedFacet& first = boundary_[a.owner];
    const KeyedFacet& second = boundary_[b.owner];
    const double tolerance = std::min(a.tolerance, b.tolerance);
    const double slack = a.slack + b.slack;
    const double allowed = std::min(slack, std::min(a.thickness, b.thickness) / 4);
    const bool a_in_b = is_flush(b, a, tolerance, allowed);
    const bool flush = a_in_b || is_flush(a, b, tolerance, allowed);
    const bool unlike = shared > 2 || (shared == 2 && cut_differently(first, second));
    // Two meshes of one curved surface meet only at their vertices, or cross each other.
    const bool crossing = !flush && shared == 0 &&
                          (piercing(a, b, tolerance + slack) || piercing(b, a, tolerance + slack));
    const bool kissing =
        !flush && shared == 0 &&
        (has_vertex_on(a, b, tolerance + slack) || has_vertex_on(b, a, tolerance + slack));
    if (!unlike && !((flush || crossing || kissing) && overlap_in_projection(a, b))) return;
    if (!unlike && (a.curved || b.curved) && !reaches(a, b, tolerance) && !reaches(b, a, tolerance))
      return;

    const bool twins = flush && are_twins(first.key, second.key, tolerance);
    if (twins) twinned_[a.owner] = twinned_[b.owner] = true;
    if (unlike) {
      note(Contact::nonconforming, a, b, a.centre());
    } else if (!in_one_body(cell_of(a), cell_of(b))) {
      // Cells that share the nodes of an edge were meant to be one body.
      const bool hanging = shared > 0 && !twins && flush;
      note(hanging ? Contact::nonconforming : Contact::bodies_touch, a, b,
           (a_in_b ? a : b).centre());
    } else if (twins) {
      note(Contact::crack, a, b, a.centre());
    } else if (flush || crossing) {
      unlike_.emplace_back(a_in_b ? &a : &b, a_in_b ? &b : &a);
    }
  }

  /// A body within another meets its surface nowhere, so one piece of each shell has to look.
  void add_one_of_each(const std::vector<Index>& shells) {
    if (std::ranges::adjacent_find(shells, std::not_equal_to()) == shells.end()) return;
    std::map<Index, const SurfacePiece*> best;
    const auto clearance = [](const SurfacePiece& piece) {
      return piece.thickness - 4 * piece.slack;
    };
    for (const SurfacePiece* piece : pieces_) {
      const SurfacePiece*& chosen = best[shells[piece->owner]];
      if (chosen == nullptr || clearance(*piece) > clearance(*chosen)) chosen = piece;
    }
    for (const auto& entry : best) maybe_buried_.push_back(entry.second);
  }

  /// A ray that leaves a body can only enter the next. If it leaves again, it started inside
  /// another. Three rays must agree, since one may slip between two pieces.
  void look_outward(const PieceTree& tree, const SurfacePiece& piece) {
    const SurfacePiece* hit = nullptr;
    for (Triple tilt :
         {Triple{0.131, 0.217, -0.171}, {-0.239, 0.113, 0.191}, {0.157, -0.263, 0.103}}) {
      std::fill(tilt.begin() + mesh_.dimension(), tilt.end(), 0.0);
      const Triple direction = unit(plus_times(piece.normal, 1, tilt));
      hit = tree.first_hit(piece, direction);
      if (hit == nullptr || dot_product(hit->normal, direction) < 0) return;
    }
    note_overlap(piece, *hit, piece.centre());
  }

  const MeshData& mesh_;
  CellTable table_;
  const std::vector<KeyedFacet>& boundary_;
  std::vector<std::vector<SurfacePiece>> chunks_;
  std::vector<const SurfacePiece*> pieces_;  // in the chunks
  std::vector<Index> bodies_;
  std::vector<bool> twinned_;  // [facet]: whether another has its vertices in the same places
  std::vector<std::pair<const SurfacePiece*, const SurfacePiece*>> unlike_;
  std::vector<const SurfacePiece*> maybe_buried_;
  Contacts found_;
};

}  // namespace

Contacts find_contacts(const MeshData& mesh, const std::vector<KeyedFacet>& boundary) {
  if (boundary.empty()) return {};
  Search search(mesh, boundary);
  return mesh.embedding_dimension > 0 ? search.in_space() : search.in_solid();
}

}  // namespace cementite::detail
