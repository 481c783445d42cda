#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "cementite/core/error.hpp"
#include "cementite/fem/io/detail/msh_cursor.hpp"
#include "cementite/fem/io/detail/msh_file.hpp"

namespace cementite::detail {
namespace {

constexpr const char* convert_cure = "convert it with: gmsh OLD.msh -save -format msh41 -o NEW.msh";

/// Finds nodes by their tags, in memory that does not grow with the largest tag.
class NodeNumbers {
 public:
  explicit NodeNumbers(const std::vector<GlobalIndex>& tags) {
    const GlobalIndex largest = tags.empty() ? 0 : std::ranges::max(tags);
    if (largest / 4 <= std::ssize(tags)) {
      table_.assign(largest + 1, -1);
      for (Index node = 0; node < std::ssize(tags); ++node) {
        if (std::exchange(table_[tags[node]], node) >= 0) repeated_ = tags[node];
      }
      return;
    }
    sorted_.reserve(tags.size());
    for (Index node = 0; node < std::ssize(tags); ++node) sorted_.emplace_back(tags[node], node);
    std::ranges::sort(sorted_);
    const auto twin = std::ranges::adjacent_find(sorted_, {}, &Entry::first);
    if (twin != sorted_.end()) repeated_ = twin->first;
  }

  /// A tag that two nodes have.
  [[nodiscard]] std::optional<GlobalIndex> repeated() const { return repeated_; }

  /// -1 if no node has the tag.
  [[nodiscard]] Index find(GlobalIndex tag) const {
    if (tag < std::ssize(table_)) return table_[tag];
    const auto found = std::ranges::lower_bound(sorted_, tag, {}, &Entry::first);
    return found != sorted_.end() && found->first == tag ? found->second : -1;
  }

 private:
  using Entry = std::pair<GlobalIndex, Index>;

  std::vector<Index> table_;   // for tags with few gaps
  std::vector<Entry> sorted_;  // for all others
  std::optional<GlobalIndex> repeated_;
};

std::string why_unsupported(int type) {
  const auto among = [&](std::initializer_list<int> types) {
    return std::ranges::find(types, type) != types.end();
  };
  if (among({6, 7})) {
    return text("the mesh has ", type == 6 ? "wedges (prisms)" : "pyramids",
                ", which are not supported; mesh with only tetrahedra or only hexahedra");
  }
  if (among({8, 9, 10, 11, 12, 13, 14, 16, 17, 18, 19})) {
    return text("the mesh has second-order cells (element type ", type,
                "), which are not supported; mesh with gmsh -order 1, and raise the order of the "
                "field instead");
  }
  return text("element type ", type,
              " is of high order or unknown, and not supported; mesh with gmsh -order 1");
}

class Parser {
 public:
  Parser(std::string_view content, const std::string& source) : in_(content, source) {}

  MshFile parse() {
    bool has_format = false;
    bool has_elements = false;
    while (!in_.at_end()) {
      const std::string_view section = in_.word("a section");
      if (section == "$NOD") in_.fail(text("MSH 1 is not supported, only 4.1; ", convert_cure));
      if (!section.starts_with('$') || section.starts_with("$End")) {
        if (has_format) in_.fail_on(section, "a section such as $Nodes");
        fail_not_gmsh();
      }
      const std::string end = text("$End", section.substr(1));
      const Reader reader = find_reader(section);
      if (reader == nullptr) {
        in_.skip_past(end);
        continue;
      }
      has_format = has_format || section == "$MeshFormat";
      has_elements = has_elements || section == "$Elements";
      if (!has_format) fail_not_gmsh();
      in_.rest_of_line();
      (this->*reader)();
      if (const auto word = in_.word(end); word != end) in_.fail_on(word, end);
    }
    if (!has_elements) {
      in_.fail("the file has no $Elements section; it is truncated, or was saved before meshing");
    }
    return std::move(file_);
  }

 private:
  using Reader = void (Parser::*)();

  Reader find_reader(std::string_view section) const {
    if (section == "$MeshFormat") return &Parser::read_format;
    if (section == "$PhysicalNames") return &Parser::read_names;
    if (section == "$Entities") return &Parser::read_entities;
    if (section == "$Nodes") return &Parser::read_nodes;
    if (section == "$Elements") return &Parser::read_elements;
    if (section == "$PartitionedEntities") {
      in_.fail("partitioned meshes are not supported; export the mesh without -part");
    }
    return nullptr;
  }

  [[noreturn]] void fail_not_gmsh() const {
    in_.fail("this is not a Gmsh mesh, which starts with $MeshFormat; export one as MSH 4.1");
  }

  void read_format() {
    const std::string_view version = in_.word("the format's version");
    const int type = in_.text_integer("0 for text or 1 for binary");
    if (version.size() > 4 || version.find_first_not_of("0123456789.") != std::string_view::npos) {
      in_.fail_on(version, "the format's version");
    }
    if (version != "4.1" && version != "4.10") {
      in_.fail(text("MSH ", version == "4" ? "4.0" : version, " is not supported, only 4.1; ",
                    convert_cure));
    }
    if (type != 0 && type != 1) in_.fail_on(text(type), "0 for text or 1 for binary");
    const int size_bytes = in_.text_integer("the data size");
    if (type == 0) return;
    if (size_bytes != 4 && size_bytes != 8) in_.fail_on(text(size_bytes), "a data size of 4 or 8");
    in_.rest_of_line();
    in_.start_binary(size_bytes);
  }

  void read_names() {
    for (int left = in_.text_integer("the number of names"); left > 0; --left) {
      const int dim = in_.text_integer("a group's dimension");
      const int tag = in_.text_integer("a group's tag");
      std::string_view name = in_.rest_of_line();
      if (name.size() >= 2 && name.front() == '"' && name.back() == '"') {
        name = name.substr(1, name.size() - 2);
      } else if (name.starts_with('"')) {
        in_.fail_on(name, "a name between double quotes");
      }
      if (!name.empty()) file_.group_names[{dim, tag}] = name;
    }
  }

  void read_entities() {
    std::size_t counts[4];
    for (auto& count : counts) count = in_.count("the number of entities", 5);
    for (int dim = 0; dim < 4; ++dim) {
      for (std::size_t i = 0; i < counts[dim]; ++i) {
        auto& groups = file_.entity_groups[{dim, in_.integer("an entity's tag")}];
        in_.skip_reals(dim == 0 ? 3 : 6, "an entity's position");
        for (auto left = in_.count("the number of an entity's groups", 1); left > 0; --left) {
          // A minus sign only turns the entity around within the group.
          groups.push_back(
              std::abs(std::max(in_.integer("a group's tag"), -std::numeric_limits<int>::max())));
        }
        if (dim == 0) continue;
        for (auto left = in_.count("the number of bounding entities", 1); left > 0; --left) {
          in_.integer("a bounding entity's tag");
        }
      }
    }
  }

  /// $Nodes and $Elements are both lists of blocks. `read_block` returns the size of one.
  template <class ReadBlock>
  void read_blocks(const char* items, int numbers_per_item, const ReadBlock& read_block) {
    const std::size_t n_blocks = in_.count("the number of blocks", 4);
    const std::size_t total = in_.count(text("the number of ", items), numbers_per_item);
    const std::size_t header = in_.place();
    in_.size("the smallest tag");
    in_.size("the largest tag");
    std::size_t found = 0;
    for (std::size_t block = 0; block < n_blocks; ++block) {
      const int dim = in_.integer("an entity's dimension");
      if (dim < 0 || dim > 3) in_.fail_on(text(dim), "an entity's dimension, 0 to 3");
      found += read_block(dim, in_.integer("an entity's tag"));
    }
    if (found != total) {
      in_.fail_at(header, text("the section announces ", total, " ", items, ", but holds ", found,
                               "; the file is damaged, so mend it or export it again"));
    }
  }

  void read_nodes() {
    const std::size_t section = in_.place();
    read_blocks("nodes", 4, [&](int dim, int) { return read_node_block(dim); });
    numbers_ = NodeNumbers(node_tags_);
    if (const auto tag = numbers_.repeated()) {
      in_.fail_at(section, text("two nodes have the tag ", *tag, "; give each its own"));
    }
  }

  std::size_t read_node_block(int dim) {
    const int parametric = in_.integer("the parametric flag");
    if (parametric != 0 && parametric != 1) in_.fail_on(text(parametric), "a flag, 0 or 1");
    const std::size_t count = in_.count("the number of nodes", 4);
    if (node_tags_.size() + count >= std::numeric_limits<Index>::max()) {
      in_.fail("the mesh has more nodes than 32 bits can number; use a coarser mesh");
    }
    for (std::size_t i = 0; i < count; ++i) node_tags_.push_back(in_.size("a node's tag"));
    for (std::size_t i = 0; i < count; ++i) {
      for (int d = 0; d < 3; ++d) {
        const double x = in_.real("a coordinate");
        if (!std::isfinite(x)) in_.fail_on(text(x), "a finite coordinate");
        file_.coordinates.push_back(x);
      }
      in_.skip_reals(parametric * dim, "a parametric coordinate");
    }
    return count;
  }

  void read_elements() {
    read_blocks("elements", 2,
                [&](int dim, int entity) { return read_element_block(dim, entity); });
  }

  std::size_t read_element_block(int dim, int entity) {
    constexpr int point_type = 15;
    constexpr Shape shapes[] = {Shape::line, Shape::triangle, Shape::quadrilateral,
                                Shape::tetrahedron, Shape::hexahedron};  // types 1 to 5
    MshBlock block;
    block.entity = entity;
    const int type = in_.integer("an element type");
    const std::size_t count = in_.count("the number of elements", 2);
    if (count == 0) return 0;
    if (type >= 1 && type <= 5) {
      block.shape = shapes[type - 1];
      block.dim = reference_shape(block.shape).dim;
      block.nodes_per_element = reference_shape(block.shape).n_vertices;
    } else if (type != point_type) {
      in_.fail(why_unsupported(type));
    }
    if (block.dim != dim) {
      in_.fail(text("elements of type ", type, " have dimension ", block.dim, ", but their entity ",
                    dim, "; the file is damaged, so mend it or export it again"));
    }
    block.tags.reserve(count);
    block.nodes.reserve(count * block.nodes_per_element);
    for (std::size_t i = 0; i < count; ++i) {
      block.tags.push_back(in_.size("an element's tag"));
      for (int v = 0; v < block.nodes_per_element; ++v) {
        const GlobalIndex tag = in_.size("a node's tag");
        block.nodes.push_back(numbers_.find(tag));
        if (block.nodes.back() >= 0) continue;
        in_.fail(text("element ", block.tags.back(), " refers to node ", tag,
                      ", which no $Nodes section before it holds; the file is truncated or "
                      "damaged, so export it again"));
      }
    }
    file_.blocks.push_back(std::move(block));
    return count;
  }

  MshCursor in_;
  MshFile file_;
  std::vector<GlobalIndex> node_tags_;
  NodeNumbers numbers_{node_tags_};
};

}  // namespace

MshFile parse_msh(std::string_view content, const std::string& source) {
  return Parser(content, source).parse();
}

}  // namespace cementite::detail
