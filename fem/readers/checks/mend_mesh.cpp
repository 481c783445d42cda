// The sequence of repairs and checks for a mesh from a file, with their notes and error messages.

#include "cementite/fem/readers/checks/mend_mesh.hpp"

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/detail/by_kind.hpp"
#include "cementite/fem/grid/overlap/tie_names.hpp"
#include "cementite/fem/readers/checks/body_ties.hpp"
#include "cementite/fem/readers/checks/contacts.hpp"
#include "cementite/fem/readers/checks/duplicates.hpp"
#include "cementite/fem/readers/detail/node_order.hpp"

namespace cementite::detail {
namespace {

using Bodies = ReadOptions::Bodies;

bool cells_share_no_node(const MeshData& mesh) {
  if (mesh.n_cells() < 2 || std::ssize(mesh.cells) > mesh.n_nodes()) return false;
  std::vector<bool> used(mesh.n_nodes());
  for (const Index node : mesh.cells) {
    if (used[node]) return false;
    used[node] = true;
  }
  return true;
}

// The number of duplicates in a map from coincident_nodes or repeated_cells.
GlobalIndex count_replaced(const std::vector<Index>& same) {
  GlobalIndex count = 0;
  for (Index k = 0; k < std::ssize(same); ++k) count += same[k] != k ? 1 : 0;
  return count;
}

std::string counted(GlobalIndex count, const char* noun) {
  return text(count, ' ', noun, count == 1 ? "" : "s");
}

class Mender {
 public:
  Mender(MeshData& mesh, FileMesh& file, const ReadOptions& options, const DescribeCell& describe)
      : mesh_(mesh), file_(file), options_(options), describe_(describe) {}

  void mend() {
    if (!file_.same_nodes.empty()) replace_nodes(file_.same_nodes);
    const bool unconnected = !file_.from_grid && !file_.has_instances && !has_ties() &&
                             options_.bodies != Bodies::apart && cells_share_no_node(mesh_);
    const bool may_tie = options_.bodies == Bodies::join && !unconnected &&
                         mesh_.embedding_dimension == 0 && mesh_.dimension() > 1;
    if (unconnected || (joins() && !may_tie)) merge_nodes(unconnected);
    reorient_cells();
    std::vector<KeyedFacet> boundary = find_boundary();
    if (may_tie && !tie_bodies(boundary)) {
      merge_nodes(false);
      boundary = find_boundary();
    }
    if (!file_.from_grid || joins()) refuse_contacts(find_contacts(mesh_, boundary, tied_nodes()));
  }

 private:
  std::vector<KeyedFacet> find_boundary() {
    UnmatchedFacets facets = find_unmatched_facets(mesh_);
    // A repeated cell shows up as a fold, except among embedded cells, which have no folds.
    if ((facets.folded || mesh_.embedding_dimension > 0) && drop_repeats()) {
      facets = find_unmatched_facets(mesh_);
    }
    if (facets.folded) refuse_fold(facets.folded->first, facets.folded->second);
    return std::move(facets.boundary);
  }

  [[nodiscard]] bool has_ties() const { return !find_tie_names(file_.surfaces).empty(); }

  // [node]: whether it lies on a tie. It is empty if there are no ties.
  [[nodiscard]] std::vector<bool> tied_nodes() const {
    std::vector<bool> tied(has_ties() ? mesh_.n_nodes() : 0);
    const auto mark = [&](const auto& nodes) {
      for (const Index node : nodes) {
        if (node >= 0) tied[node] = true;
      }
    };
    for (const TieNames& tie : find_tie_names(file_.surfaces)) {
      for (const std::string& name : {tie.secondary, tie.primary}) {
        if (file_.node_sets.contains(name)) mark(file_.node_sets.at(name));
        if (!file_.surfaces.contains(name)) continue;
        for (const FileSide& side : file_.surfaces.at(name)) mark(side.key);
      }
    }
    return tied;
  }

  // Ties all bodies that touch, or returns false if merging nodes can join them all. The two are
  // not mixed, since merged nodes would leave too few that a tie can make dependent.
  bool tie_bodies(const std::vector<KeyedFacet>& boundary) {
    const std::vector<bool> tied = tied_nodes();
    const Contacts contacts = find_contacts(mesh_, boundary, tied);
    const std::vector<BodyTie> ties = find_body_ties(mesh_, boundary, contacts.touching, tied);
    if (ties.empty()) return has_ties();
    if (!has_ties() && !contacts.meshes_differ &&
        std::ranges::none_of(ties, &BodyTie::meshes_differ))
      return false;
    auto number = static_cast<int>(find_tie_names(file_.surfaces).size());
    const auto add_surface = [&](const std::string& name, const std::vector<Index>& facets) {
      std::vector<FileSide>& sides = file_.surfaces[name];
      for (const Index k : facets) sides.push_back({boundary[k].facet.cell, boundary[k].key});
    };
    for (const BodyTie& tie : ties) {
      const TieNames names = tie_names(++number, tie.tolerance);
      add_surface(names.secondary, tie.secondary);
      add_surface(names.primary, tie.primary);
    }
    mesh_.model.notes.push_back(text("tied ", counted(std::ssize(ties), "pair"),
                                     " of bodies, since their meshes do not match"));
    return true;
  }

  [[nodiscard]] bool joins() const {
    return options_.bodies == Bodies::join || options_.bodies == Bodies::merge;
  }
  [[nodiscard]] Index in_file(Index cell) const { return kept_.empty() ? cell : kept_[cell]; }
  [[nodiscard]] std::string describe(Index cell) const { return describe_(in_file(cell)); }
  [[noreturn]] void fail(const std::string& why) const {
    throw InputError(mesh_.source + ": " + why);
  }

  void replace_nodes(const std::vector<Index>& same) {
    const auto replace = [&](auto& nodes) {
      for (Index& node : nodes) node = node < 0 ? node : same[node];
    };
    replace(mesh_.cells);
    for (FileElements& elements : file_.elements) replace(elements.nodes);
    for (auto& set : file_.node_sets) replace(set.second);
    for (auto& surface : file_.surfaces) {
      for (FileSide& side : surface.second) {
        replace(side.key);
        std::ranges::sort(side.key, std::greater());
      }
    }
  }

  void merge_nodes(bool unconnected) {
    const std::vector<Index> same =
        coincident_nodes(mesh_, !unconnected && options_.bodies == Bodies::join);
    const GlobalIndex count = count_replaced(same);
    if (count == 0 && !joins()) return;
    replace_nodes(same);
    mesh_.model.notes.push_back(
        text("merged ", counted(count, "coincident node"),
             unconnected ? ", since no two cells shared one" : ", to join the bodies"));
  }

  void reorient_cells() {
    reoriented_ =
        inverted_cells(mesh_, [&](Index cell) { return mesh_.source + ": " + describe(cell); });
    if (reoriented_.empty()) return;
    const CellTable table = cell_table(mesh_);
    ByKind<std::vector<int>> mirrors;
    std::vector<Index> old;
    for (const Index cell : reoriented_) {
      std::vector<int>& mirror = mirrors[mesh_.kind(cell)];
      if (mirror.empty()) mirror = mirrored_node_order(mesh_.kind(cell));
      old.assign(table[cell].begin(), table[cell].end());
      Index* nodes = &mesh_.cells[table[cell].data() - mesh_.cells.data()];
      for (std::size_t n = 0; n < old.size(); ++n) nodes[n] = old[mirror[n]];
    }
    if (mesh_.cell_dimension() < 3) return;  // below 3D, both orientations are common
    mesh_.model.notes.push_back(
        text("turned ", counted(std::ssize(reoriented_), "cell"), " of the other orientation"));
  }

  bool drop_repeats() {
    std::vector<Index> numbers = repeated_cells(mesh_);
    const GlobalIndex count = count_replaced(numbers);
    if (count == 0) return false;
    const CellTable table = cell_table(mesh_);
    std::vector<Index> cells, kept;
    for (Index cell = 0; cell < table.n_cells(); ++cell) {
      if (numbers[cell] != cell) {
        if (!mesh_.cell_sections.empty() &&
            mesh_.cell_sections[cell] != mesh_.cell_sections[numbers[cell]]) {
          fail(text(describe(numbers[cell]), " and ", describe(cell),
                    " are one cell with two types or sections; take one of them out"));
        }
        numbers[cell] = numbers[numbers[cell]];
        continue;
      }
      numbers[cell] = static_cast<Index>(kept.size());
      kept.push_back(cell);
      cells.insert(cells.end(), table[cell].begin(), table[cell].end());
    }
    mesh_.cells = std::move(cells);
    const auto keep = [&](auto& by_cell) {
      if (by_cell.size() != numbers.size()) return;
      for (std::size_t k = 0; k < kept.size(); ++k) by_cell[k] = by_cell[kept[k]];
      by_cell.resize(kept.size());
    };
    // Messages use the file's order.
    if (kept_.empty()) file_.elements[mesh_.cell_dimension()].tags = mesh_.cell_tags;
    keep(mesh_.kinds);
    keep(mesh_.cell_tags);
    keep(mesh_.cell_sections);
    for (Index& cell : kept) cell = in_file(cell);
    kept_ = std::move(kept);
    for (auto& set : mesh_.cell_sets) {
      for (Index& cell : set.second) cell = numbers[cell];
    }
    for (auto& surface : file_.surfaces) {
      for (FileSide& side : surface.second) side.cell = numbers[side.cell];
    }
    mesh_.model.notes.push_back(
        text("dropped ", counted(count, "repeated cell"), ", and united their sets"));
    return true;
  }

  [[noreturn]] void refuse_fold(Index a, Index b) const {
    const auto was_reoriented = [&](Index cell) {
      return std::ranges::binary_search(reoriented_, in_file(cell));
    };
    if (was_reoriented(b)) std::swap(a, b);
    fail(text(describe(a), " and ", describe(b), " overlap",
              was_reoriented(a) && !was_reoriented(b) ? ", since the first is inverted"
                                                      : " on one side of a facet that they share",
              "; mend their nodes, or mesh again"));
  }

  [[nodiscard]] std::string near(const Triple& x) const {
    std::string list;
    for (int d = 0; d < mesh_.dimension(); ++d) list += text(d > 0 ? ", " : "", x[d]);
    return " near (" + list + ")";
  }

  void refuse_contacts(const Contacts& contacts) {
    const auto refuse = [&](Contact::Kind kind, const std::string& what, const std::string& cure) {
      if (const auto& found = contacts.first[kind]) {
        fail(text(what, near(found->location), ", at ", describe(found->cell), " and ",
                  describe(found->other), "; ", cure));
      }
    };
    if (const auto& crack = contacts.first[Contact::crack]) {
      mesh_.model.notes.push_back("left a crack open" + near(crack->location) +
                                  "; --bodies merge would close it");
    }
    const std::string remesh = "mesh the model as one, in Gmsh after BooleanFragments";
    const std::string apart =
        "to keep them apart, give --bodies apart (in a driver, ReadOptions::bodies)";
    if (options_.bodies != Bodies::apart) {
      refuse(Contact::bodies_overlap, "two bodies overlap",
             text("to make them one, ", remesh, "; ", apart));
    }
    if (!options_.ignores("nonconforming")) {
      refuse(
          Contact::nonconforming, "facets do not conform",
          text("there is a hanging node, or a quadrilateral against triangles; to join the cells, ",
               remesh, "; to take the facets for a crack, ", how_to_ignore({"nonconforming"})));
    }
    // Checked after conformity, since the two sides of hanging nodes share no facet, and so may
    // also count as touching bodies.
    if (options_.bodies != Bodies::apart) {
      refuse(Contact::bodies_touch, "two bodies touch with separate nodes",
             options_.bodies == Bodies::join
                 ? text("they share no surface there that can be tied, so to join them ", remesh,
                        "; ", apart)
                 : "to join them, give --bodies join; " + apart);
    }
    if (!options_.ignores("overlap")) {
      refuse(
          Contact::self_overlap, "a body overlaps itself",
          text("to count that place once, ", remesh, "; to keep it, ", how_to_ignore({"overlap"})));
    }
  }

  MeshData& mesh_;
  FileMesh& file_;
  const ReadOptions& options_;
  const DescribeCell& describe_;
  std::vector<Index> reoriented_;  // the cells' positions in the file, ascending
  std::vector<Index> kept_;        // [cell]: its position in the file; empty if none was dropped
};

}  // namespace

void mend_mesh(MeshData& mesh, FileMesh& file, const ReadOptions& options,
               const DescribeCell& describe) {
  Mender(mesh, file, options, describe).mend();
}

}  // namespace cementite::detail
