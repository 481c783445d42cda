// Collision detection on the boundary of a mesh. A bounding volume hierarchy yields pairs of nearby
// surface pieces, which are tested for contact and intersection. Ray casting then finds bodies that
// lie inside others.

#include "cementite/fem/readers/checks/contacts.hpp"

#include <algorithm>
#include <map>

#include "cementite/core/host/chunks.hpp"
#include "cementite/fem/grid/connectivity/disjoint_sets.hpp"
#include "cementite/fem/readers/checks/piece_tree.hpp"

namespace cementite::detail {
namespace {

/// Two pieces count as parallel if the cosine between their normals exceeds this.
constexpr double parallel = 0.9;

int shared_nodes(const FacetKey& a, const FacetKey& b) {
  return static_cast<int>(std::ranges::count_if(
      a, [&](Index node) { return node >= 0 && std::ranges::find(b, node) != b.end(); }));
}

/// A separating axis test: whether no side of either piece separates the other's projection from
/// it.
bool overlap_in_projection(const SurfacePiece& a, const SurfacePiece& b) {
  const double margin = 2 * std::max(a.tolerance, b.tolerance);
  return a.depth(b.vertices()) > margin && b.depth(a.vertices()) > margin;
}

/// Whether b lies in a's plane, and not wholly behind a as the far side of a thin wall does.
bool is_coplanar(const SurfacePiece& a, const SurfacePiece& b, double tolerance,
                 double chordal_error) {
  bool in_front = false;
  for (const Triple& x : b.vertices()) {
    const double height = a.height(x);
    if (std::abs(height) > tolerance + chordal_error) return false;
    in_front = in_front || height >= -tolerance;
  }
  return in_front;
}

bool has_vertex_on(const SurfacePiece& a, const SurfacePiece& b, double reach) {
  return std::ranges::any_of(a.vertices(), [&](const Triple& x) { return b.is_near(x, reach); });
}

/// Whether a vertex of a touches or penetrates the curved surface that b approximates. A test on
/// the flat pieces alone would mistake a narrow gap between curved surfaces for contact.
bool reaches(const SurfacePiece& a, const SurfacePiece& b, double tolerance) {
  return std::ranges::any_of(a.vertices(), [&](const Triple& x) {
    return b.depth({&x, 1}) >= -tolerance &&
           b.curved_height(x) <= tolerance + (a.chordal_error + b.chordal_error) / 16;
  });
}

/// The point at which an edge of a passes through b, if it does so by more than `reach`.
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

class ContactSearch {
 public:
  ContactSearch(const MeshData& mesh, const std::vector<KeyedFacet>& boundary,
                const std::vector<bool>& tied)
      : mesh_(mesh), table_(cell_table(mesh)), boundary_(boundary), tied_(tied) {}

  // The search for cells that fill their space, and so have an inside.
  Contacts search_boundary() {
    make_pieces(static_cast<Index>(boundary_.size()), [&](Index k) { return boundary_[k].facet; });
    const std::vector<Index> shells = find_shells();
    const PieceTree tree(pieces_, shells);
    has_coincident_.resize(boundary_.size());
    tree.for_each_close_pair([&](const auto& a, const auto& b) { compare(a, b); });
    for (const auto& [a, b] : mismatched_) {
      if (!has_coincident_[a->owner] && !has_coincident_[b->owner])
        note(Contact::nonconforming, *a, *b, a->centre());
    }
    for (const auto& [a, b] : touching_) {
      found_.touching.emplace(boundary_[a].facet.cell, boundary_[b].facet.cell);
      found_.meshes_differ = found_.meshes_differ || (!has_coincident_[a] && !has_coincident_[b]);
    }
    add_candidate_per_shell(shells);
    // Sort by facet before address, so that every run reports the same location.
    std::ranges::sort(maybe_inside_, {},
                      [](const SurfacePiece* piece) { return std::pair(piece->owner, piece); });
    maybe_inside_.erase(std::unique(maybe_inside_.begin(), maybe_inside_.end()),
                        maybe_inside_.end());
    for (const SurfacePiece* piece : maybe_inside_) {
      if (!has_coincident_[piece->owner] && !is_tied(*piece) &&
          !found_.first[Contact::bodies_overlap])
        test_containment(tree, *piece);
    }
    return found_;
  }

  /// The search for embedded surfaces and lines, which have no inside. They touch where a vertex of
  /// their boundary lies on another cell.
  Contacts search_embedded() {
    make_pieces(table_.n_cells(), [](Index cell) { return FacetIndex{cell, -1}; });
    const PieceTree tree(pieces_, std::vector<Index>(table_.n_cells()));
    for (const KeyedFacet& boundary_facet : boundary_) {
      const Index cell = boundary_facet.facet.cell;
      const double thickness = shortest_edge(mesh_, cell, table_[cell]);
      for (const Index node : boundary_facet.key) {
        if (node < 0) break;
        const Triple x = position(mesh_, node);
        tree.for_each_at(x, [&](const SurfacePiece& piece) {
          const auto nodes = table_[piece.owner].first(n_nodes(mesh_.kind(piece.owner).shape));
          const double reach = std::min(piece.tolerance, coincidence_tolerance(thickness, x));
          if (std::ranges::count(nodes, node) > 0 || !piece.is_near(x, reach)) return;
          const bool apart = !in_one_body(cell, piece.owner);
          if (!apart && std::ranges::any_of(nodes, [&](Index n) { return lies_at(n, x, reach); }))
            return;
          auto& contact = found_.first[apart ? Contact::bodies_touch : Contact::nonconforming];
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
        // The facets' cells are scattered in memory, so cache misses would dominate the time.
        if (k + 16 < end) __builtin_prefetch(table_[at(k + 16).cell].data());
        add_pieces(mesh_, table_, at(k), k, pieces);
      }
      return pieces;
    });
    for (const auto& chunk : chunks_) {
      for (const SurfacePiece& piece : chunk) pieces_.push_back(&piece);
    }
  }

  /// Labels each boundary facet with its shell: its connected component of the boundary.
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

  /// The bodies are labelled on first use, since that takes a pass over all facets.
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

  // Whether two facets have their vertices at the same points, to within `reach`.
  [[nodiscard]] bool facets_coincide(const FacetKey& a, const FacetKey& b, double reach) const {
    return std::ranges::count(a, -1) == std::ranges::count(b, -1) &&
           std::ranges::all_of(a, [&](Index node) {
             return node < 0 || std::ranges::any_of(b, [&](Index other) {
                      return lies_at(other, position(mesh_, node), reach);
                    });
           });
  }

  /// Whether the triangles a and b, which share an edge, are halves of a quadrilateral that the
  /// cells on its other side split along the other diagonal.
  [[nodiscard]] bool split_on_other_diagonal(const KeyedFacet& a, const KeyedFacet& b) const {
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

  [[nodiscard]] bool is_tied(const SurfacePiece& piece) const {
    const auto on_tie = [&](Index node) { return node >= 0 && tied_[node]; };
    return !tied_.empty() && std::ranges::any_of(table_[cell_of(piece)], on_tie);
  }
  [[nodiscard]] bool are_tied(const SurfacePiece& a, const SurfacePiece& b) const {
    return is_tied(a) && is_tied(b);
  }

  // Keeps the first contact of each kind.
  void note(Contact::Kind kind, const SurfacePiece& a, const SurfacePiece& b,
            const Triple& location) {
    if (!found_.first[kind] && !are_tied(a, b))
      found_.first[kind] = Contact{cell_of(a), cell_of(b), location};
  }

  void note_overlap(const SurfacePiece& a, const SurfacePiece& b, const Triple& location) {
    note(in_one_body(cell_of(a), cell_of(b)) ? Contact::self_overlap : Contact::bodies_overlap, a,
         b, location);
  }

  // Classifies a pair of nearby pieces.
  void compare(const SurfacePiece& a, const SurfacePiece& b) {
    if (cell_of(a) == cell_of(b)) return;
    const int shared = shared_nodes(boundary_[a.owner].key, boundary_[b.owner].key);
    const double cosine = dot_product(a.normal, b.normal);
    if (cosine < -parallel) return compare_facing(a, b, shared);
    if (shared > 0) return;
    const double tolerance = std::min(a.tolerance, b.tolerance);
    const double reach = a.tolerance + b.tolerance + a.chordal_error + b.chordal_error;
    if (cosine > parallel && is_coplanar(a, b, tolerance, 0) && overlap_in_projection(a, b)) {
      note_overlap(a, b, b.centre());
    } else if (const auto point = piercing(a, b, reach)) {
      note_overlap(a, b, *point);
    } else if (const auto other = piercing(b, a, reach)) {
      note_overlap(a, b, *other);
    } else if (has_vertex_on(a, b, tolerance) || has_vertex_on(b, a, tolerance)) {
      // Overlapping meshes on one lattice meet only along their edges, so no edge pierces a piece.
      maybe_inside_.insert(maybe_inside_.end(), {&a, &b});
    }
  }

  // Classifies two pieces with nearly opposite normals, whose facets share `shared` nodes.
  void compare_facing(const SurfacePiece& a, const SurfacePiece& b, int shared) {
    const KeyedFacet& first = boundary_[a.owner];
    const KeyedFacet& second = boundary_[b.owner];
    const double tolerance = std::min(a.tolerance, b.tolerance);
    const double chordal_error = a.chordal_error + b.chordal_error;
    const double allowed = std::min(chordal_error, std::min(a.thickness, b.thickness) / 4);
    const bool a_in_b = is_coplanar(b, a, tolerance, allowed);
    const bool coplanar = a_in_b || is_coplanar(a, b, tolerance, allowed);
    const bool mismatched = shared > 2 || (shared == 2 && split_on_other_diagonal(first, second));
    // Two meshes of one curved surface are not coplanar: they touch at vertices, or cross.
    const bool crossing =
        !coplanar && shared == 0 &&
        (piercing(a, b, tolerance + chordal_error) || piercing(b, a, tolerance + chordal_error));
    const bool vertex_contact = !coplanar && shared == 0 &&
                                (has_vertex_on(a, b, tolerance + chordal_error) ||
                                 has_vertex_on(b, a, tolerance + chordal_error));
    if (!mismatched && !((coplanar || crossing || vertex_contact) && overlap_in_projection(a, b)))
      return;
    if (!mismatched && (a.curved || b.curved) && !reaches(a, b, tolerance) &&
        !reaches(b, a, tolerance))
      return;

    const bool coincident = coplanar && facets_coincide(first.key, second.key, tolerance);
    if (coincident) has_coincident_[a.owner] = has_coincident_[b.owner] = true;
    if (mismatched) {
      note(Contact::nonconforming, a, b, a.centre());
    } else if (!in_one_body(cell_of(a), cell_of(b))) {
      // Bodies whose facets share some nodes were meant to be one, so this is a hanging node.
      const bool hanging = shared > 0 && !coincident && coplanar;
      note(hanging ? Contact::nonconforming : Contact::bodies_touch, a, b,
           (a_in_b ? a : b).centre());
      if (!are_tied(a, b)) touching_.emplace_back(a.owner, b.owner);
    } else if (coincident) {
      note(Contact::crack, a, b, a.centre());
    } else if (coplanar || crossing) {
      mismatched_.emplace_back(a_in_b ? &a : &b, a_in_b ? &b : &a);
    }
  }

  /// The surface of a body that lies inside another meets no other surface, so one piece of each
  /// shell gets a containment test.
  void add_candidate_per_shell(const std::vector<Index>& shells) {
    if (std::ranges::adjacent_find(shells, std::not_equal_to()) == shells.end()) return;
    std::map<Index, const SurfacePiece*> best;
    const auto clearance = [](const SurfacePiece& piece) {
      return piece.thickness - 4 * piece.chordal_error;
    };
    for (const SurfacePiece* piece : pieces_) {
      const SurfacePiece*& chosen = best[shells[piece->owner]];
      if (chosen == nullptr || clearance(*piece) > clearance(*chosen)) chosen = piece;
    }
    for (const auto& entry : best) maybe_inside_.push_back(entry.second);
  }

  /// Tests by ray casting whether a piece lies inside a body. An outward ray from a piece outside
  /// all bodies first hits a front face, so a back face shows an overlap. Three rays must agree,
  /// since one may slip between two pieces.
  void test_containment(const PieceTree& tree, const SurfacePiece& piece) {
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
  const std::vector<bool>& tied_;
  std::vector<std::pair<Index, Index>> touching_;  // facets of different bodies
  std::vector<std::vector<SurfacePiece>> chunks_;
  std::vector<const SurfacePiece*> pieces_;  // pointers into chunks_
  std::vector<Index> bodies_;
  std::vector<bool> has_coincident_;  // [facet]: whether another facet coincides with it
  // Overlapping pieces of one body, which are nonconforming unless either facet is part of a crack.
  std::vector<std::pair<const SurfacePiece*, const SurfacePiece*>> mismatched_;
  std::vector<const SurfacePiece*> maybe_inside_;
  Contacts found_;
};

}  // namespace

Contacts find_contacts(const MeshData& mesh, const std::vector<KeyedFacet>& boundary,
                       const std::vector<bool>& tied) {
  if (boundary.empty()) return {};
  ContactSearch search(mesh, boundary, tied);
  return mesh.embedding_dimension > 0 ? search.search_embedded() : search.search_boundary();
}

}  // namespace cementite::detail
