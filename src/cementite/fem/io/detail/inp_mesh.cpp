// From an Abaqus model to a mesh: what its elements, sets and surfaces become.

#include <algorithm>
#include <optional>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/detail/mesh_checks.hpp"
#include "cementite/fem/io/detail/collapsed_cells.hpp"
#include "cementite/fem/io/detail/file_mesh.hpp"
#include "cementite/fem/io/detail/inp_model.hpp"

namespace cementite::detail {
namespace {

/// One facet of a surface. It is known by its vertices, since its cell may yet be turned.
struct Side {
  Index cell = 0;
  FacetKey key = {};
  bool only_if_free = false;
};

class Builder {
 public:
  Builder(const InpFile& file, const InpLines& lines) : model_(file, lines), lines_(lines) {}

  MeshData build() {
    file_.source = lines_.source();
    file_.coordinates = std::move(model_.coordinates);
    take_elements();
    cell_dim_ = file_.cell_dimension();
    for (const InpModel::Scope& scope : model_.scopes) take_sets(scope);
    file_.describe = [this](int dim, Index position) {
      Index element = 0;
      while (dim_of(element) != dim || positions_[element] != position) ++element;
      return model_.describe(element);
    };
    MeshData mesh = make_mesh(std::move(file_));
    add_surfaces(mesh);
    return mesh;
  }

 private:
  [[nodiscard]] const InpType& type_of(Index element) const {
    return *model_.elements[element].written->type;
  }
  [[nodiscard]] int dim_of(Index element) const { return shape_of(type_of(element).kind).dim; }
  [[nodiscard]] std::span<const Index> nodes_of(Index element) const {
    return {&model_.element_nodes[model_.elements[element].first], type_of(element).order.size()};
  }

  void take_elements() {
    std::vector<Index> nodes;
    for (Index element = 0; element < std::ssize(model_.elements); ++element) {
      CellKind kind = type_of(element).kind;
      nodes.clear();
      for (const int at : type_of(element).order) nodes.push_back(nodes_of(element)[at]);
      reduce_collapsed(kind, nodes);
      FileElements& elements = file_.elements[dim_of(element)];
      positions_.push_back(elements.size());
      elements.kinds.push_back(kind);
      elements.tags.push_back(model_.elements[element].written->tag);
      elements.nodes.insert(elements.nodes.end(), nodes.begin(), nodes.end());
    }
  }

  void take_sets(const InpModel::Scope& scope) {
    for (const auto& [key, set] : scope.sets[InpSet::nodes]) {
      if (set.hidden || set.members.empty()) continue;
      auto& nodes = file_.node_sets[set.name];
      nodes.insert(nodes.end(), set.members.begin(), set.members.end());
    }
    for (const auto& [key, set] : scope.sets[InpSet::elements]) {
      if (!set.hidden) take_whole(set.name, set.members);
    }
    // Surfaces that Abaqus/CAE names by itself stay, since only they show where the loads act.
    for (const auto& [key, set] : scope.sets[InpSet::surface]) {
      for (const InpModel::Sides& sides : set.sides) take_sides(set.name, sides);
    }
  }

  void take_whole(const std::string& name, const std::vector<Index>& elements) {
    std::vector<Index>* sets[4] = {};
    for (const Index element : elements) {
      auto*& set = sets[dim_of(element)];
      if (set == nullptr) set = &file_.elements[dim_of(element)].sets[name];
      set->push_back(positions_[element]);
    }
  }

  void take_sides(const std::string& name, const InpModel::Sides& sides) {
    const std::string& label = sides.written->side;
    std::vector<Index> whole;
    std::vector<Side>& surface = surfaces_[name];
    for (const Index element : sides.elements) {
      const InpType& type = type_of(element);
      const int dim = dim_of(element);
      const bool thin = dim < cell_dim_ || type.shell || dim == 1;
      if (thin && (label.empty() || label == "spos" || label == "sneg")) {
        whole.push_back(element);
        continue;
      }
      const auto add = [&](const Entity& side) {
        surface.push_back({positions_[element], facet_key(nodes_of(element), side), label.empty()});
      };
      if (label.empty()) {
        for (char f = '1'; f <= '6'; ++f) {
          if (const auto side = find_inp_side(type, std::string{'s', f})) add(*side);
        }
      } else if (const auto side = find_inp_side(type, label); side && dim == cell_dim_) {
        add(*side);
      } else {
        lines_.fail_at(sides.written->place,
                       text(model_.describe(element), " has no side '", printable(label),
                            "' that can be a facet; mend the surface"));
      }
    }
    take_whole(name, whole);
  }

  void add_surfaces(MeshData& mesh) const {
    const CellTable table = cell_table(mesh);
    const auto find_facet = [&](Index cell, const FacetKey& key) {
      const ReferenceShape& shape = shape_of(mesh.kind(cell));
      int facet = shape.n_facets - 1;
      while (facet >= 0 && facet_key(table[cell], shape.facets[facet]) != key) --facet;
      return facet;
    };
    std::optional<CellsByNode> cells_at;
    const auto is_free = [&](const Side& side) {
      if (!cells_at) cells_at.emplace(table);
      auto cells = (*cells_at)[side.key[0]];
      for (const Index node : side.key) {
        if (node >= 0 && (*cells_at)[node].size() < cells.size()) cells = (*cells_at)[node];
      }
      return std::ranges::none_of(
          cells, [&](Index cell) { return cell != side.cell && find_facet(cell, side.key) >= 0; });
    };
    for (const auto& [name, sides] : surfaces_) {
      std::vector<std::pair<FacetKey, FacetIndex>> found;
      for (const Side& side : sides) {
        const int facet = find_facet(side.cell, side.key);  // none if it has collapsed
        if (facet < 0 || (side.only_if_free && !is_free(side))) continue;
        found.push_back({side.key, {side.cell, facet}});
      }
      if (found.empty()) continue;
      std::ranges::sort(found);
      auto& set = mesh.facet_sets[name];
      for (std::size_t i = 0; i < found.size(); ++i) {  // each once, even if both cells name it
        if (i == 0 || found[i].first != found[i - 1].first) set.push_back(found[i].second);
      }
      normalize_set(name, set, mesh.kinds, mesh.n_cells());
    }
  }

  InpModel model_;
  const InpLines& lines_;
  FileMesh file_;
  int cell_dim_ = 0;
  std::vector<Index> positions_;  // of each element among those of its dimension
  std::map<std::string, std::vector<Side>> surfaces_;
};

}  // namespace

MeshData make_mesh(const InpFile& file, const InpLines& lines) {
  return Builder(file, lines).build();
}

}  // namespace cementite::detail
