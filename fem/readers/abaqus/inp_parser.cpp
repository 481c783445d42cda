// Parses the keywords of an Abaqus deck into an InpFile, without resolving numbers or names.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/readers/abaqus/inp_file.hpp"

namespace cementite::detail {
namespace {

/// These keywords create or move nodes or elements, so skipping them would give another mesh.
constexpr std::string_view unsupported[] = {
    "ngen",   "nfill",  "ncopy",        "nmap",   "elgen",
    "elcopy", "import", "imperfection", "adjust", "symmetricmodelgeneration"};

constexpr const char* flatten_cure =
    "; import the file into Abaqus/CAE or another preprocessor, and export the mesh from there";

class InpParser {
 public:
  InpParser(InpLines& lines, InpReading reading)
      : in_(lines), keeps_keywords_(reading == InpReading::keywords) {}

  InpFile parse() {
    while (in_.next_keyword(keyword_)) read_keyword();
    if (!blocks_.empty()) {
      in_.fail(text("the file ends before *End ", blocks_.back(),
                    "; it is truncated, so copy or export it again"));
    }
    if (!file_.parts.empty() && file_.instances.empty()) instantiate_lone_part();
    return std::move(file_);
  }

 private:
  void read_keyword() {
    const std::string& name = keyword_.name;
    expects_assembly_ = expects_assembly_ || name == "preprint" || name == "assembly";
    if (name == "node") return read_nodes();
    if (name == "element") return read_elements();
    if (name == "nset") return read_set(InpSet::nodes);
    if (name == "elset") return read_set(InpSet::elements);
    if (name == "surface") return read_surface();
    if (name == "system") return read_system();
    if (name == "part") return begin_part();
    if (name == "instance") return begin_instance();
    if (name == "assembly") return begin("Assembly");
    if (name == "endpart" || name == "endinstance" || name == "endassembly") return end();
    if (keeps_keywords_) return keep_with_lines();
    if (std::ranges::count(unsupported, name) > 0) {
      fail(text(keyword_.written, " changes the mesh, and is not supported", flatten_cure));
    }
    read_model_keyword();
  }

  void keep_with_lines() {
    in_.follow_input(keyword_);
    InpKeyword& kept = part_->keywords.emplace_back(keyword_);
    kept.parameters.erase("input");
    while (in_.next_data()) {
      kept.lines.push_back({{in_.fields().begin(), in_.fields().end()}, in_.location()});
    }
  }

  /// Leaves a parameter of a mesh's keyword to the reader of a Deck, or else refuses it.
  void pass_on(const std::string& parameter, const std::string& refusal) const {
    if (!keeps_keywords_) fail(refusal);
    InpKeyword& kept = part_->keywords.emplace_back(keyword_);
    kept.parameters = {{parameter, keyword_.parameters.at(parameter)}};
  }

  /// Reads a keyword that describes the physical model, and not the mesh.
  void read_model_keyword() {
    const std::string& name = keyword_.name;
    if (name == "heading") {
      while (in_.next_data()) file_.by_meshio |= in_.fields()[0].starts_with("written by meshio");
    } else if (name == "step") {
      file_.skipped.insert("steps");
    } else if (name == "boundary") {
      if (!file_.skipped.contains("steps")) file_.skipped.insert("boundary conditions");
    } else if (name == "initialconditions") {
      file_.skipped.insert("initial conditions");
    } else if (name == "material") {
      const auto [entry, fresh] = file_.materials.try_emplace(lower_case(value("name")));
      if (!fresh) fail(text("two materials are called ", in_quotes(value("name")), "; rename one"));
      material_ = &entry->second;
    } else if (name == "surfaceinteraction" || name == "fluidbehavior" ||
               name == "connectorbehavior") {
      material_ = nullptr;  // the properties that follow belong to this keyword, not a material
    } else if (const auto section = read_section(in_, keyword_)) {
      part_->sections.push_back(*section);
    } else if (part_ != &file_.root || !read_tie(in_, keyword_, file_.ties)) {
      add_feature(in_, keyword_, file_.features);
      if (material_ != nullptr) read_property(in_, keyword_, *material_);
    }
  }

  [[noreturn]] void fail(const std::string& message) const {
    in_.fail_at(keyword_.location, message);
  }

  /// Refuses all parameters but the `known` ones, since any other might change what the data mean.
  void allow(std::initializer_list<std::string_view> known) const {
    for (const auto& [name, value] : keyword_.parameters) {
      if (std::ranges::count(known, name) > 0) continue;
      pass_on(name, text("the parameter '", printable(name), "' of ", keyword_.written,
                         " is not supported", flatten_cure));
    }
  }

  [[nodiscard]] bool has(const std::string& name) const {
    return keyword_.parameters.contains(name);
  }

  [[nodiscard]] std::string value(const std::string& name) const {
    if (!has(name) || keyword_.parameters.at(name).empty()) {
      fail(text(keyword_.written, " needs a value for '", name, "'; add it"));
    }
    return keyword_.parameters.at(name);
  }

  // Parts and instances.

  void begin(const std::string& block) {
    if (!blocks_.empty() && (block != "Instance" || blocks_.back() != "Assembly")) {
      fail(text(keyword_.written, " stands within *", blocks_.back(), "; put *End ", blocks_.back(),
                " before it"));
    }
    blocks_.push_back(block);
    system_ = {};
  }

  void end() {
    if (blocks_.empty() || lower_case(blocks_.back()) != keyword_.name.substr(3)) {
      fail(text(keyword_.written, " ends nothing that is open here; mend the nesting"));
    }
    blocks_.pop_back();
    part_ = &file_.root;
    system_ = {};
  }

  void begin_part() {
    allow({"name"});
    begin("Part");
    const auto [entry, fresh] = file_.parts.try_emplace(lower_case(value("name")));
    if (!fresh) fail(text("two parts are called '", printable(value("name")), "'; rename one"));
    part_ = &entry->second;
  }

  /// Some mesh generators write one part and no assembly. That part gets an unnamed instance.
  void instantiate_lone_part() {
    if (file_.parts.size() > 1 || expects_assembly_) {
      in_.fail(
          "the file has parts, but ends with no *Instance of them; "
          "it is truncated, or needs an *Assembly");
    }
    file_.instances.push_back({"", file_.parts.begin()->first, in_.location()});
  }

  [[nodiscard]] Triple triple(std::size_t first) const {
    return {in_.real(first), in_.real(first + 1), in_.real(first + 2)};
  }

  [[nodiscard]] Triple direction(const Triple& from, Triple to) const {
    const double length = std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
    if (!std::isnormal(length)) in_.fail("these points give no axis; move them apart");
    for (int d = 0; d < 3; ++d) to[d] = (to[d] - from[d]) / length;
    return to;
  }

  void begin_instance() {
    allow({"name", "part"});
    begin("Instance");
    file_.instances.push_back({value("name"), value("part"), keyword_.location});
    InpInstance& instance = file_.instances.back();
    part_ = &instance.own;
    bool more = in_.next_data();
    if (more && in_.fields().size() <= 3) {
      instance.placement.origin = triple(0);
      more = in_.next_data();
    }
    if (more && in_.fields().size() == 7) {
      rotate(instance.placement);
      more = in_.next_data();
    }
    if (!more) return;
    in_.fail("an instance takes a translation of 3 numbers, then a rotation of 7; mend it");
  }

  /// Composes a translation with the rotation on the current line, which is given as two points on
  /// the axis and an angle in degrees. Uses Rodrigues' formula, with an exact sine and cosine for
  /// multiples of 90 degrees.
  void rotate(Placement& placement) const {
    if (in_.real(6) == 0) return;
    const Triple centre = triple(0);
    const Triple axis = direction(centre, triple(3));
    const double degrees = std::remainder(in_.real(6), 360);
    const auto exact = [&](double x) { return std::fmod(degrees, 90) == 0 ? std::round(x) : x; };
    const double cosine = exact(std::cos(degrees * std::numbers::pi / 180));
    const double sine = exact(std::sin(degrees * std::numbers::pi / 180));
    Triple arm = placement.origin;
    for (int k = 0; k < 3; ++k) {
      arm[k] -= centre[k];
      Triple& rotated = placement.axes[k];
      const Triple across = cross_product(axis, rotated);
      for (int d = 0; d < 3; ++d) {
        rotated[d] = cosine * rotated[d] + sine * across[d] + (1 - cosine) * axis[k] * axis[d];
      }
    }
    placement.origin = centre;
    placement.origin = placement(arm);
  }

  /// Reads the local frame of the nodes that follow: its origin, a point on its x axis, and a point
  /// in its xy plane.
  void read_system() {
    allow({});
    system_ = {};
    if (!in_.next_data()) return;
    system_.origin = triple(0);
    if (in_.fields().size() > 6) in_.fail("*System takes at most 6 numbers on this line; mend it");
    if (in_.fields().size() <= 3) return;
    auto& [x, y, z] = system_.axes;
    x = direction(system_.origin, triple(3));
    if (in_.next_data()) z = direction({}, cross_product(x, direction(system_.origin, triple(0))));
    y = direction({}, cross_product(z, x));
    x = cross_product(y, z);
  }

  // Nodes and elements.

  /// The member list of the set that the keyword's NSET= or ELSET= names, or null.
  std::vector<InpNumber>* implied_set(InpSet::Kind kind, const char* parameter) {
    if (!has(parameter)) return nullptr;
    part_->sets.push_back({kind, value(parameter), keyword_.location});
    return &part_->sets.back().numbers;
  }

  void read_nodes() {
    allow({"nset", "input", "system"});
    if (has("system") && lower_case(value("system")) != "r") {
      pass_on("system", text("*Node with SYSTEM=", printable(value("system")), " is not supported",
                             flatten_cure));
    }
    auto* set = implied_set(InpSet::nodes, "nset");
    for (in_.follow_input(keyword_); in_.next_data();) {
      const InpNumber number{in_.label(0, "a node's number"), in_.location()};
      // The last three fields give a normal. CalculiX puts a node with no coordinates at the
      // origin.
      if ((in_.fields().size() < 2 && !keeps_keywords_) || in_.fields().size() > 7) {
        in_.fail(text("node ", number.tag, " has ", in_.fields().size() - 1,
                      " coordinates; give 1 to 3, between commas"));
      }
      part_->nodes.push_back({number, system_(triple(1))});
      if (set != nullptr) set->push_back(number);
    }
  }

  /// The keyword's element type, or null if that type gives no cells.
  const InpType* element_type() {
    const std::string name = lower_case(value("type"));
    if (!file_.types.contains(name)) {
      auto type = find_inp_type(name);
      if (!type) return nullptr;
      type->written = value("type");
      file_.types.emplace(name, *type);
    }
    return &file_.types.at(name);
  }

  /// Skips elements that give no cells, but keeps their numbers, since sets may list them.
  void skip_elements() {
    file_.features.push_back(feature_of_elements(value("type"), keyword_.location));
    implied_set(InpSet::elements, "elset");
    if (keeps_keywords_) {
      keep_with_lines();
      for (const DeckLine& line : part_->keywords.back().lines) {
        if (const auto tag = to_integer(line.fields[0]); tag && *tag >= 0)
          part_->skipped.push_back(*tag);
      }
      return;
    }
    for (in_.follow_input(keyword_); in_.next_data();) {
      if (const auto tag = to_integer(in_.fields()[0]); tag && *tag >= 0)
        part_->skipped.push_back(*tag);
    }
  }

  /// The type's node count, and not a trailing comma, says whether an element continues on the next
  /// line.
  void read_elements() {
    if (element_type() == nullptr) return skip_elements();
    allow({"type", "elset", "input"});
    if (keeps_keywords_) pass_on("type", "");
    const InpType& type = *element_type();
    auto* set = implied_set(InpSet::elements, "elset");
    auto& nodes = part_->element_nodes;
    for (in_.follow_input(keyword_); in_.next_data();) {
      const InpElement element{
          {in_.label(0, "an element's number"), in_.location()}, &type, nodes.size()};
      const std::size_t end = element.first + type.order.size();
      std::size_t field = 1;
      do {
        for (; field < in_.fields().size(); ++field) {
          nodes.push_back(in_.label(field, "a node's number"));
        }
        field = 0;
      } while (nodes.size() < end && in_.next_data());
      if (type.beam && nodes.size() == end + 1) nodes.pop_back();
      // Some writers list nodes for the three incompatible modes.
      if (type.has('i') && nodes.size() > end && nodes.size() <= end + 3) nodes.resize(end);
      if (nodes.size() != end) {
        in_.fail_at(element.location, text("element ", element.tag, " does not list the ",
                                           type.order.size(), " nodes of a ", value("type"),
                                           "; the file is truncated, or the type is wrong"));
      }
      part_->elements.push_back(element);
      if (set != nullptr) set->push_back(element);
    }
  }

  // Sets and surfaces.

  InpSet& begin_set(InpSet::Kind kind, const std::string& name) {
    part_->sets.push_back(
        {kind, name, keyword_.location, has("instance") ? value("instance") : "", has("internal")});
    in_.follow_input(keyword_);
    return part_->sets.back();
  }

  void read_set(InpSet::Kind kind) {
    // In a mesh from Gmsh, meshio takes the signed numbers of bounding entities for a set.
    if (file_.by_meshio && value(keyword_.name) == "gmsh:bounding_entities") return;
    allow({keyword_.name, "elset", "generate", "instance", "internal", "unsorted", "input"});
    InpSet& set = begin_set(kind, value(keyword_.name));
    if (kind == InpSet::nodes && has("elset")) set.nodes_of = value("elset");
    const bool generate = has("generate");
    while (in_.next_data()) {
      if (generate) {
        set.ranges.push_back(read_range());
        continue;
      }
      for (const std::string_view field : in_.fields()) {
        if (const auto tag = to_integer(field); tag && *tag >= 0) {
          set.numbers.push_back({*tag, in_.location()});
        } else if (!field.empty()) {
          set.names.push_back({unquoted(field), in_.location()});
        }
      }
    }
  }

  [[nodiscard]] InpSet::Range read_range() const {
    const std::size_t size = in_.fields().size();
    const InpSet::Range range{in_.label(0, "a range's first number"),
                              in_.label(1, "a range's last number"),
                              size > 2 ? in_.label(2, "a range's step") : 1};
    if (size > 3 || range.step == 0 || range.last < range.first) {
      in_.fail(
          "GENERATE takes a first number, a last one no smaller, and a positive step; mend it");
    }
    if ((range.last - range.first) / range.step >= std::numeric_limits<Index>::max()) {
      in_.fail(text("the range from ", range.first, " to ", range.last,
                    " has more numbers than a mesh can hold; shorten it"));
    }
    return range;
  }

  void read_surface() {
    const std::string type = has("type") ? lower_case(value("type")) : "element";
    if (keeps_keywords_ && type != "element" && type != "node") return pass_on("type", "");
    if (type == "segments" || type == "cylinder" || type == "revolution") {
      file_.features.push_back({"analytical-surface",
                                "an analytical *Surface with TYPE=" + printable(value("type")),
                                keyword_.location, Analyses::any | Analyses::mechanics});
      return;
    }
    allow({"name", "type", "internal", "trim", "property", "input"});
    if (type != "element" && type != "node") {
      fail(text("*Surface with TYPE=", printable(value("type")),
                " is not supported, only ELEMENT and NODE; take it out of the file"));
    }
    InpSet& set = begin_set(type == "node" ? InpSet::nodes : InpSet::surface, value("name"));
    while (in_.next_data()) {
      const auto& fields = in_.fields();
      if (fields.size() > 2) {
        in_.fail("a line of a surface takes a set or a number, and a side; mend it");
      }
      set.names.push_back(
          {unquoted(fields[0]), in_.location(), fields.size() > 1 ? lower_case(fields[1]) : ""});
    }
    if (set.names.empty()) {  // Abaqus/Explicit would take the exterior of the whole model
      fail(text("the surface '", printable(set.name), "' lists nothing; give it an element set"));
    }
  }

  InpLines& in_;
  bool keeps_keywords_;
  InpKeyword keyword_;
  InpFile file_;
  InpPart* part_ = &file_.root;
  std::vector<std::string> blocks_;  // the open *Part, *Assembly and *Instance
  Placement system_;
  InpMaterial* material_ = nullptr;  // the material that the next properties belong to
  bool expects_assembly_ = false;    // after *Assembly, or the *Preprint of Abaqus/CAE
};

}  // namespace

InpFile parse_inp(InpLines& lines, InpReading reading) { return InpParser(lines, reading).parse(); }

}  // namespace cementite::detail
