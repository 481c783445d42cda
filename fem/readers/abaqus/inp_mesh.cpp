// Converts a resolved Abaqus model to a FileMesh: its elements, sections, sets and surfaces.

#include <algorithm>
#include <set>
#include <tuple>

#include "cementite/core/error.hpp"
#include "cementite/fem/readers/abaqus/inp_model.hpp"
#include "cementite/fem/readers/detail/collapsed_cells.hpp"
#include "cementite/fem/readers/detail/file_mesh.hpp"

namespace cementite::detail {
namespace {

class InpMeshBuilder {
 public:
  InpMeshBuilder(const InpFile& file, const InpLines& lines, const ReadOptions& options)
      : deck_(file),
        model_(file, lines),
        lines_(lines),
        options_(options),
        features_(file.features) {}

  MeshData build() {
    file_.source = lines_.source();
    file_.model.files = lines_.files();
    file_.has_instances = deck_.instances.size() > 1;
    file_.coordinates = std::move(model_.coordinates);
    take_elements();
    take_sections();
    refuse_features(features_, lines_, options_);
    add_notes();
    for (const InpModel::Scope& scope : model_.scopes) take_sets(scope);
    if (!options_.ignores("tie")) add_tie_sets(deck_.ties, model_, lines_, file_);
    file_.describe = [this](int dim, Index position) {
      Index element = 0;
      while (dim_of(element) != dim || positions_[element] != position) ++element;
      return model_.describe(element);
    };
    return make_mesh(std::move(file_), options_);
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
    bool deformable = false;
    for (const InpModel::Element& element : model_.elements) {
      deformable = deformable || !element.written->type->rigid();
      has_sections_ = has_sections_ || element.section != nullptr;
    }
    // Rigid elements beside deformable ones model a tool, and are left out. meshio is an exception,
    // since it gives every triangle a rigid type.
    const auto is_tool = [&](Index element) {
      return deformable && !deck_.by_meshio && type_of(element).rigid();
    };
    for (Index element = 0; element < std::ssize(model_.elements); ++element) {
      if (!is_tool(element)) cell_dim_ = std::max(cell_dim_, dim_of(element));
    }
    std::vector<Index> nodes;
    for (Index element = 0; element < std::ssize(model_.elements); ++element) {
      const InpType& type = type_of(element);
      const InpLocation location = model_.elements[element].written->location;
      const bool skin = dim_of(element) < cell_dim_ && model_.elements[element].section != nullptr;
      if (is_tool(element)) {
        add_once(type, {"rigid-body", "rigid elements (" + type.written + ")", location,
                        Analyses::any | Analyses::mechanics});
      } else if (skin) {
        add_once(type, {lower_case(type.written),
                        "elements of type " + type.written +
                            " with a section of their own, beside the cells",
                        location, Analyses::heat | Analyses::mechanics});
      }
      if (is_tool(element) || (skin && options_.ignores(type.written))) {
        positions_.push_back(left_out);
        continue;
      }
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

  void add_once(const InpType& type, InpFeature feature) {
    if (noted_types_.insert(&type).second) features_.push_back(std::move(feature));
  }

  /// The idealization that the element's type implies. A deck without sections is a mere mesh, and
  /// in one from meshio the types carry no such meaning.
  [[nodiscard]] DeckSection::Idealization idealization_of(const InpModel::Element& element) const {
    const InpType& type = *element.written->type;
    if (element.section == nullptr && lower_case(type.written) == "cax4p")
      return DeckSection::Idealization::ambiguous;
    return deck_.by_meshio && !has_sections_ ? DeckSection::Idealization::none
                                             : type.idealization();
  }

  // Returns the index of the element's DeckSection. Elements with equal idealization, thickness and
  // material share one.
  Index add_section(const InpModel::Element& element) {
    const InpType& type = *element.written->type;
    const InpSection* written = element.section;
    DeckSection section{idealization_of(element)};
    const bool deliberate_type = section.idealization != DeckSection::Idealization::ambiguous &&
                                 (!deck_.by_meshio || has_sections_);
    if (const auto feature = feature_of_cells(type, element.written->location);
        feature && deliberate_type)
      add_once(type, *feature);
    if (deliberate_type && (type.has('r') || type.has('m'))) reduced_.insert(type.written);
    if (written != nullptr && written->unsupported) features_.push_back(*written->unsupported);
    if (written != nullptr && cell_dim_ < 3 &&
        section.idealization != DeckSection::Idealization::axisymmetric) {
      section.thickness = written->thickness;
    }
    const std::string material = written != nullptr ? written->material : "";
    const auto [entry, fresh] = section_numbers_.try_emplace(
        {section.idealization, section.thickness, lower_case(material)},
        std::ssize(file_.model.sections));
    if (!fresh) return entry->second;
    if (has_sections_ || !deck_.materials.empty()) {
      const auto found = deck_.materials.find(lower_case(material));
      take_material(material, found == deck_.materials.end() ? nullptr : &found->second, lines_,
                    options_, section);
    }
    file_.model.sections.push_back(section);
    return entry->second;
  }

  void take_sections() {
    std::map<std::pair<const InpType*, const InpSection*>, Index> numbers;
    Index unsectioned = -1;  // the first cell without a section
    for (Index k = 0; k < std::ssize(model_.elements); ++k) {
      if (positions_[k] == left_out || dim_of(k) != cell_dim_) continue;
      const InpModel::Element& element = model_.elements[k];
      const auto [entry, fresh] = numbers.try_emplace({element.written->type, element.section});
      if (fresh) entry->second = add_section(element);
      file_.cell_sections.push_back(entry->second);
      if (element.section == nullptr && unsectioned < 0) unsectioned = k;
    }
    if (unsectioned < 0 || std::ranges::all_of(file_.model.sections, [](const DeckSection& s) {
          return s.thickness == 1;
        }))
      return;
    features_.push_back(
        {"section",
         text("a thickness for some cells, but no section for ", model_.describe(unsectioned)),
         model_.elements[unsectioned].written->location, Analyses::heat | Analyses::mechanics});
  }

  void add_notes() {
    const auto note = [&](const std::string& before, const std::set<std::string>& names,
                          const std::string& after) {
      if (!names.empty()) file_.model.notes.push_back(before + join_with(names, ", ") + after);
    };
    note("skipped the deck's ", deck_.skipped, "");
    note("the reduced or modified elements ", reduced_, " are integrated fully");
    std::set<std::string> ignored;
    for (const InpFeature& feature : features_) {
      if (options_.ignores(feature.name)) ignored.insert(feature.name);
    }
    if (!deck_.ties.empty() && options_.ignores("tie")) ignored.insert("tie");
    note("ignored as told: ", ignored, "");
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
    // Internal surfaces of Abaqus/CAE are kept, since only they show where the loads act.
    for (const auto& [key, set] : scope.sets[InpSet::surface]) {
      for (const InpModel::Sides& sides : set.sides) take_sides(set.name, sides);
    }
  }

  // Adds whole elements, as opposed to their sides, to the set `name` of their dimension.
  void take_whole(const std::string& name, const std::vector<Index>& elements) {
    std::vector<Index>* sets[4] = {};
    for (const Index element : elements) {
      if (positions_[element] == left_out) continue;
      auto*& set = sets[dim_of(element)];
      if (set == nullptr) set = &file_.elements[dim_of(element)].sets[name];
      set->push_back(positions_[element]);
    }
  }

  void take_sides(const std::string& name, const InpModel::Sides& sides) {
    const std::string& label = sides.written->side;
    std::vector<Index> whole;
    std::vector<FileSide>& surface = file_.surfaces[name];
    for (const Index element : sides.elements) {
      if (positions_[element] == left_out) continue;
      const InpType& type = type_of(element);
      const int dim = dim_of(element);
      const bool thin = dim < cell_dim_ || type.shell || dim == 1;
      if (thin && (label.empty() || label == "spos" || label == "sneg")) {
        whole.push_back(element);
        continue;
      }
      const auto add = [&](const ShapeEntity& side) {
        surface.push_back({positions_[element], facet_key(nodes_of(element), side), label.empty()});
      };
      if (label.empty()) {
        for (char f = '1'; f <= '6'; ++f) {
          if (const auto side = find_inp_side(type, std::string{'s', f})) add(*side);
        }
      } else if (const auto side = find_inp_side(type, label); side && dim == cell_dim_) {
        add(*side);
      } else {
        lines_.fail_at(sides.written->location,
                       text(model_.describe(element), " has no side '", printable(label),
                            "' that can be a facet; mend the surface"));
      }
    }
    take_whole(name, whole);
  }

  static constexpr Index left_out = -1;

  const InpFile& deck_;
  InpModel model_;
  const InpLines& lines_;
  const ReadOptions& options_;
  FileMesh file_;
  int cell_dim_ = 0;
  bool has_sections_ = false;
  std::vector<Index> positions_;  // [element]: its index among those of its dimension, or left_out
  std::vector<InpFeature> features_;
  std::set<const InpType*> noted_types_;
  std::set<std::string> reduced_;
  std::map<std::tuple<DeckSection::Idealization, double, std::string>, Index> section_numbers_;
};

}  // namespace

MeshData make_mesh(const InpFile& file, const InpLines& lines, const ReadOptions& options) {
  return InpMeshBuilder(file, lines, options).build();
}

}  // namespace cementite::detail
