// The sequence of repairs and checks for a mesh from a file, with their notes and error messages.

#include "cementite/fem/readers/checks/mend_mesh.hpp"

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/detail/by_kind.hpp"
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
    merge_nodes();
    reorient_cells();
    UnmatchedFacets facets = find_unmatched_facets(mesh_);
    // A repeated cell shows up as a fold, except among embedded cells, which have no folds.
    if ((facets.folded || mesh_.embedding_dimension > 0) && drop_repeats()) {
      facets = find_unmatched_facets(mesh_);
    }
    if (facets.folded) refuse_fold(facets.folded->first, facets.folded->second);
    if (!file_.from_grid || joins()) {
      refuse_contacts(find_contacts(mesh_, facets.boundary));
    }
  }

 private:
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

  void merge_nodes() {
    if (!file_.same_nodes.empty()) replace_nodes(file_.same_nodes);
    const bool unconnected = !file_.from_grid && !file_.has_instances &&
                             options_.bodies != Bodies::apart && cells_share_no_node(mesh_);
    if (!unconnected && !joins()) return;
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
    std::vector<Index> cells;
    for (Index cell = 0; cell < table.n_cells(); ++cell) {
      if (numbers[cell] != cell) {
        if (!mesh_.cell_sections.empty() &&
            mesh_.cell_sections[cell] != mesh_.cell_sections[numbers[cell]]) {
          fail(text(describe_(numbers[cell]), " and ", describe_(cell),
                    " are one cell with two types or sections; take one of them out"));
        }
        numbers[cell] = numbers[numbers[cell]];
        continue;
      }
      numbers[cell] = static_cast<Index>(kept_.size());
      kept_.push_back(cell);
      cells.insert(cells.end(), table[cell].begin(), table[cell].end());
    }
    mesh_.cells = std::move(cells);
    const auto keep = [&](auto& by_cell) {
      if (by_cell.size() != numbers.size()) return;
      for (std::size_t k = 0; k < kept_.size(); ++k) by_cell[k] = by_cell[kept_[k]];
      by_cell.resize(kept_.size());
    };
    file_.elements[mesh_.cell_dimension()].tags = mesh_.cell_tags;  // messages use file order
    keep(mesh_.kinds);
    keep(mesh_.cell_tags);
    keep(mesh_.cell_sections);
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
      if (const auto& found = contacts[kind]) {
        fail(text(what, near(found->location), ", at ", describe(found->cell), " and ",
                  describe(found->other), "; ", cure));
      }
    };
    if (const auto& crack = contacts[Contact::crack]) {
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
             joins()
                 ? text("their nodes do not coincide there, so to join them ", remesh, "; ", apart)
                 : "to join them where their nodes coincide, give --bodies join; " + apart);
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
