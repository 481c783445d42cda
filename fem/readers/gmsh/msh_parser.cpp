// Parses the sections of a Gmsh file, in text or binary, into an MshFile.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <set>

#include "cementite/core/error.hpp"
#include "cementite/core/host/huge_pages.hpp"
#include "cementite/fem/readers/detail/tag_table.hpp"
#include "cementite/fem/readers/gmsh/msh_cursor.hpp"
#include "cementite/fem/readers/gmsh/msh_file.hpp"
#include "cementite/fem/readers/gmsh/msh_types.hpp"

namespace cementite::detail {
namespace {

constexpr const char* convert_cure =
    " is not supported, only 2.2, 4.0 and 4.1; "
    "convert it with: gmsh OLD.msh -save -format msh41 -o NEW.msh";
constexpr const char* damage_cure = "; the file is damaged, so mend it or export it again";

/// Reserves room for `more` values. Unlike reserve, this grows the capacity geometrically, so many
/// calls take linear time in all.
template <class T>
void make_room(std::vector<T>& values, std::size_t more) {
  if (values.size() + more <= values.capacity()) return;
  values.reserve(values.size() + std::max(more, values.size()));
  ask_for_huge_pages(values.data(), values.capacity() * sizeof(T));
}

class MshParser {
 public:
  explicit MshParser(InputFile& file) : in_(file) { file_.mesh.source = file.name(); }

  MshFile parse() {
    bool has_elements = false;
    while (!in_.at_end()) {
      const std::string section(in_.word("a section"));
      if (section.starts_with('#') || section.starts_with("//") || section == "\x1A") {
        in_.rest_of_line();
        continue;
      }
      if (section == "$NOD") in_.fail(text("MSH 1", convert_cure));
      if (!section.starts_with('$') || section.starts_with("$End")) {
        if (version_ > 0) in_.fail_on(section, "a section such as $Nodes");
        fail_not_gmsh();
      }
      const std::string end = text("$End", section.substr(1));
      const Reader reader = find_reader(section);
      if (reader == nullptr) {
        in_.skip_past(end);
        continue;
      }
      has_elements = has_elements || section == "$Elements";
      if (version_ == 0 && section != "$MeshFormat") fail_not_gmsh();
      in_.rest_of_line();
      (this->*reader)();
      if (const auto word = in_.word(end); word != end) in_.fail_on(word, end);
    }
    if (!has_elements) {
      in_.fail("the file has no $Elements section; it is truncated, or was saved before meshing");
    }
    check_all_partitions();
    gather_groups();
    return std::move(file_);
  }

 private:
  using Reader = void (MshParser::*)();

  /// A range of consecutive elements that belong to one entity.
  struct Block {
    MshKey entity;
    Index first = 0;
    Index end = 0;
  };

  [[nodiscard]] Reader find_reader(std::string_view section) const {
    const bool old = version_ == 2;
    if (section == "$MeshFormat") return &MshParser::read_format;
    if (section == "$PhysicalNames") return &MshParser::read_names;
    if (section == "$Entities" && !old) return &MshParser::read_entities;
    if (section == "$Nodes")
      return old ? &MshParser::read_node_list<false> : &MshParser::read_nodes;
    if (section == "$ParametricNodes" && old) return &MshParser::read_node_list<true>;
    if (section == "$Elements")
      return old ? &MshParser::read_element_list : &MshParser::read_elements;
    if (section == "$PartitionedEntities" && !old) return &MshParser::read_partitioned_entities;
    return nullptr;
  }

  [[noreturn]] void fail_not_gmsh() const {
    in_.fail("this is not a Gmsh mesh, which starts with $MeshFormat; export one as MSH 4.1");
  }

  void read_format() {
    const std::string word(in_.word("the format's version"));
    const double number = to_real(word).value_or(0);
    const int type = in_.text_integer("0 for text or 1 for binary");
    if (!(number > 0)) in_.fail_on(word, "the format's version");
    const int version = number == 4.1 || number == 4 ? 4 : number >= 2 && number <= 2.2 ? 2 : 0;
    if (version == 0) in_.fail(text("MSH ", word, convert_cure));
    if (version_ != 0 && version != version_) {
      in_.fail("the file mixes MSH 2 and MSH 4; merge the meshes in Gmsh, and export them as one");
    }
    version_ = version;
    is_4_0_ = number == 4;
    file_.lists_entities = version == 4;
    if (type != 0 && type != 1) in_.fail_on(text(type), "0 for text or 1 for binary");
    const int bytes = in_.text_integer("the data size");  // of a double in MSH 2, else of a size_t
    if (type == 0) return;
    if (bytes != 8 && (bytes != 4 || version == 2)) in_.fail_on(text(bytes), "a data size of 8");
    in_.rest_of_line();
    in_.start_binary(version == 2 ? 4 : bytes);
  }

  void read_names() {
    for (int left = in_.text_integer("the number of names"); left > 0; --left) {
      const int dim = checked_dimension(in_.text_integer("a group's dimension"));
      const int tag = in_.text_integer("a group's tag");
      std::string_view name = in_.rest_of_line();
      if (name.size() >= 2 && name.front() == '"' && name.back() == '"') {
        name = name.substr(1, name.size() - 2);
      } else if (name.starts_with('"')) {
        in_.fail_on(name, "a name between double quotes");
      }
      if (!name.empty()) file_.group_names[{dim, tag}] = name;
      // MSH 2 has no entities, so only its names can show that cells are missing.
      if (version_ == 2) file_.model_dimension = std::max(file_.model_dimension, dim);
    }
  }

  // What both versions have.

  [[nodiscard]] int checked_dimension(int dim) const {
    if (dim < 0 || dim > 3) in_.fail_on(text(dim), "a dimension, 0 to 3");
    return dim;
  }

  /// Reads a physical group's tag. A minus sign only reverses the entity's orientation in the
  /// group.
  int read_group() {
    return std::abs(std::max(in_.integer("a group's tag"), -std::numeric_limits<int>::max()));
  }

  void expect_nodes(std::size_t count) {
    if (node_numbers_.size() + count > max_mesh_entries) {
      in_.fail("the mesh has more nodes than 32 bits can number; use a coarser mesh");
    }
    node_numbers_.expect(count);
    make_room(file_.mesh.coordinates, 3 * count);
  }

  /// MSH 4.0 has an `int` where 4.1 has a `size_t`.
  GlobalIndex read_tag(std::string_view what) {
    return is_4_0_ && in_.binary() ? static_cast<std::uint32_t>(in_.integer(what)) : in_.size(what);
  }

  void read_node_tag() {
    const GlobalIndex tag = read_tag("a node's tag");
    if (node_numbers_.add(tag)) return;
    in_.fail(text("two nodes have the tag ", tag, "; give each its own"));
  }

  void read_coordinates() {
    for (int d = 0; d < 3; ++d) file_.mesh.coordinates.push_back(in_.real("a coordinate"));
  }

  [[nodiscard]] const MshType& checked_type(int number) const {
    const MshType* type = find_msh_type(number);
    if (type == nullptr) in_.fail(refuse_msh_type(number));
    return *type;
  }

  /// Solid elements come last, in many blocks, so the first block reserves room for all the `left`
  /// elements that remain.
  void expect_elements(const MshType& type, std::size_t left) {
    FileElements& elements = file_.mesh.elements[type.dim];
    if (type.dim < 3 || elements.size() > 0) return;
    make_room(elements.kinds, left);
    make_room(elements.tags, left);
    make_room(elements.nodes, std::min(left * type.order.size(), in_.numbers_left()));
  }

  void add_element(const MshType& type, GlobalIndex tag, const GlobalIndex* node_tags) {
    FileElements& elements = file_.mesh.elements[type.dim];
    for (const int at : type.order) {
      const Index node = node_numbers_.find(node_tags[at]);
      if (node < 0) {
        in_.fail(text("element ", tag, " refers to node ", node_tags[at],
                      ", which no $Nodes section before it holds", damage_cure));
      }
      elements.nodes.push_back(node);
    }
    if (elements.nodes.size() > max_mesh_entries) {
      in_.fail("the mesh has more cell-node pairs than 32 bits can number; use a coarser mesh");
    }
    elements.tags.push_back(tag);
    if (type.dim > 0) elements.kinds.push_back(type.kind);
  }

  // MSH 2.

  template <bool Parametric>
  void read_node_list() {
    const std::size_t count = in_.text_count("the number of nodes", 4);
    expect_nodes(count);
    for (std::size_t i = 0; i < count; ++i) {
      read_node_tag();
      read_coordinates();
      if constexpr (Parametric) {
        const int dim = checked_dimension(in_.integer("an entity's dimension"));
        in_.integer("an entity's tag");
        in_.skip_reals(dim % 3, "a parametric coordinate");
      }
    }
  }

  void read_element_list() {
    for (std::size_t left = in_.text_count("the number of elements", 2); left > 0;) {
      // Text gives the type and the number of tags for each element, and binary for a run of them.
      GlobalIndex tag = in_.binary() ? 0 : in_.size("an element's tag");
      const MshType& type = checked_type(in_.integer("an element type"));
      const std::size_t run = in_.binary() ? in_.size("the number of elements") : 1;
      if (run > left) in_.fail_on(text(run), text("at most ", left, " more elements"));
      const GlobalIndex n_tags = in_.size("the number of an element's tags");
      expect_elements(type, left);
      for (const std::size_t rest = left - run; left > rest; --left) {
        if (in_.binary()) tag = in_.size("an element's tag");
        const int group = n_tags > 0 ? read_group() : 0;
        for (GlobalIndex i = 1; i < n_tags; ++i) in_.integer("an element's entity or partition");
        in_.sizes({numbers_, type.order.size()}, "a node's tag");
        add_element(type, tag, numbers_);
        put_in_group(type, group);
      }
    }
  }

  /// Adds the last element to `group`. MSH 2 lists an element once for each of its groups, so an
  /// element that repeats the previous one for another group is merged with it.
  void put_in_group(const MshType& type, int group) {
    FileElements& elements = file_.mesh.elements[type.dim];
    const auto size = std::ssize(type.order);
    const auto nodes = elements.nodes.end() - size;
    if (type.dim > 0 && elements.size() > 1 && last_groups_[type.dim] != group &&
        elements.kinds.end()[-2] == type.kind && std::is_permutation(nodes - size, nodes, nodes)) {
      elements.nodes.resize(elements.nodes.size() - size);
      elements.tags.pop_back();
      elements.kinds.pop_back();
    } else {
      last_groups_[type.dim] = group;
    }
    if (group != 0) file_.groups[{type.dim, group}].push_back(elements.size() - 1);
  }

  // MSH 4.

  void read_entities() { read_entity_list(false); }

  /// The elements of a partitioned mesh belong to these entities, each a piece of a model entity.
  void read_partitioned_entities() {
    n_partitions_ = in_.size("the number of partitions");
    for (auto left = in_.count("the number of ghost entities", 2); left > 0; --left) {
      in_.integer("a ghost entity's tag");
      in_.integer("a partition's number");
    }
    read_entity_list(true);
  }

  void read_entity_list(bool partitioned) {
    std::size_t counts[4];
    for (auto& count : counts) count = in_.count("the number of entities", 5);
    for (int dim = 0; dim < 4; ++dim) {
      if (counts[dim] > 0) file_.model_dimension = std::max(file_.model_dimension, dim);
      for (std::size_t i = 0; i < counts[dim]; ++i) {
        const MshKey entity{dim, in_.integer("an entity's tag")};
        // An interface between partitions is written with the groups of the entity that it cuts.
        const bool interface = partitioned && read_parent(entity) != dim;
        in_.skip_reals(dim == 0 && !is_4_0_ ? 3 : 6, "an entity's position");
        for (auto left = in_.count("the number of an entity's groups", 1); left > 0; --left) {
          const int group = read_group();
          if (!interface) entity_groups_[entity].push_back(group);
        }
        if (dim == 0) continue;
        for (auto left = in_.count("the number of bounding entities", 1); left > 0; --left) {
          in_.integer("a bounding entity's tag");
        }
      }
    }
  }

  /// Reads the parent and the partitions of `entity`, and returns the parent's dimension.
  int read_parent(MshKey entity) {
    const int dim = in_.integer("a parent entity's dimension");
    in_.integer("a parent entity's tag");
    for (auto left = in_.count("the number of an entity's partitions", 1); left > 0; --left) {
      partition_of_[entity] = in_.integer("a partition's number");
    }
    return dim;
  }

  void check_all_partitions() const {
    std::set<int> present;
    for (const Block& block : blocks_) {
      const auto found = partition_of_.find(block.entity);
      if (found != partition_of_.end() && block.entity.first == file_.mesh.cell_dimension())
        present.insert(found->second);
    }
    if (n_partitions_ < 2 || present.size() != 1) return;
    throw InputError(text(file_.mesh.source, ": the file holds only partition ", *present.begin(),
                          " of ", n_partitions_,
                          "; save the mesh as one file, without -part_split"));
  }

  /// $Nodes and $Elements are both lists of blocks. `read_block` gets a block's entity and the
  /// number of items still to come, and returns how many it read.
  template <class ReadBlock>
  void read_blocks(const char* items, int numbers_per_item, const ReadBlock& read_block) {
    const std::size_t n_blocks = in_.count("the number of blocks", 4);
    const std::size_t total = in_.count(text("the number of ", items), numbers_per_item);
    const std::size_t header = in_.offset();
    if (!is_4_0_) {
      in_.size("the smallest tag");
      in_.size("the largest tag");
    }
    std::size_t found = 0;
    for (std::size_t block = 0; block < n_blocks; ++block) {
      MshKey entity;
      if (is_4_0_) entity.second = in_.integer("an entity's tag");
      entity.first = checked_dimension(in_.integer("an entity's dimension"));
      if (!is_4_0_) entity.second = in_.integer("an entity's tag");
      found += read_block(entity, total - std::min(found, total));
    }
    if (found == total) return;
    in_.fail_at(header, text("the section announces ", total, " ", items, ", but holds ", found,
                             damage_cure));
  }

  void read_nodes() {
    read_blocks("nodes", 4, [&](MshKey entity, std::size_t left) {
      const int parametric = in_.integer("the parametric flag");
      if (parametric != 0 && parametric != 1) in_.fail_on(text(parametric), "a flag, 0 or 1");
      const std::size_t count = in_.count("the number of nodes", 4);
      expect_nodes(std::max(count, left));
      for (std::size_t i = 0; i < count && !is_4_0_; ++i) read_node_tag();
      for (std::size_t i = 0; i < count; ++i) {
        if (is_4_0_) read_node_tag();
        read_coordinates();
        in_.skip_reals(parametric * entity.first, "a parametric coordinate");
      }
      return count;
    });
  }

  void read_elements() {
    read_blocks("elements", 2, [&](MshKey entity, std::size_t left) {
      const int number = in_.integer("an element type");
      const std::size_t count = in_.count("the number of elements", 2);
      if (count == 0) return count;
      const MshType& type = checked_type(number);
      if (type.dim != entity.first) {
        in_.fail(text("elements of type ", number, " have dimension ", type.dim,
                      ", but their entity ", entity.first, damage_cure));
      }
      expect_elements(type, left);
      const Index first = file_.mesh.elements[type.dim].size();
      for (std::size_t i = 0; i < count; ++i) {
        constexpr std::string_view what = "the tag of an element or of its node";
        const std::span numbers(numbers_, type.order.size() + 1);
        if (is_4_0_) {
          for (GlobalIndex& entry : numbers) entry = read_tag(what);
        } else {
          in_.sizes(numbers, what);
        }
        add_element(type, numbers_[0], numbers_ + 1);
      }
      blocks_.push_back({entity, first, file_.mesh.elements[type.dim].size()});
      return count;
    });
  }

  void gather_groups() {
    for (auto& [entity, groups] : entity_groups_) {
      std::ranges::sort(groups);
      groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
    }
    std::size_t total = 0;
    for (const Block& block : blocks_) {
      total += entity_groups_[block.entity].size() * (block.end - block.first);
    }
    if (total > max_set_members) {
      in_.fail(text("the groups hold ", total, " elements in all, more than ", max_set_members,
                    "; take out those that you do not need"));
    }
    for (const Block& block : blocks_) {
      for (const int group : entity_groups_[block.entity]) {
        auto& members = file_.groups[{block.entity.first, group}];
        make_room(members, block.end - block.first);
        for (Index i = block.first; i < block.end; ++i) members.push_back(i);
      }
    }
  }

  MshCursor in_;
  MshFile file_;
  int version_ = 0;  // 2 or 4, once it is known
  bool is_4_0_ = false;
  GlobalIndex n_partitions_ = 1;
  std::map<MshKey, int> partition_of_;
  int last_groups_[4] = {};  // [dimension]: in MSH 2, the group of the last element kept
  TagTable node_numbers_;
  std::map<MshKey, std::vector<int>> entity_groups_;
  std::vector<Block> blocks_;
  GlobalIndex numbers_[28] = {};  // one element's tag and up to 27 node tags
};

}  // namespace

MshFile parse_msh(InputFile& file) { return MshParser(file).parse(); }

}  // namespace cementite::detail
