// Reads the coordinates, element blocks, side sets and node sets of an Exodus II file from its
// netCDF variables.

#include "cementite/fem/readers/exodus/exodus.hpp"

#include <netcdf.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "cementite/core/error.hpp"
#include "cementite/core/files/input_file.hpp"
#include "cementite/fem/grid/checks/mesh_checks.hpp"
#include "cementite/fem/readers/detail/collapsed_cells.hpp"
#include "cementite/fem/readers/detail/node_order.hpp"

namespace cementite::detail {
namespace {

class NetcdfFile {
 public:
  // The path is made absolute, since netCDF takes some names for URLs.
  explicit NetcdfFile(const std::filesystem::path& path)
      : name_(path.string()), bytes_(file_size(path)) {
    check(nc_open(canonical(path).c_str(), NC_NOWRITE, &id_));
  }
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile() { nc_close(id_); }

  [[noreturn]] void damaged(const std::string& why) const {
    throw InputError(text(name_, ": ", why,
                          "; the file is no Exodus II mesh, or it is truncated or damaged, "
                          "so copy or export it again"));
  }

  /// Detects a truncated file up front, because netCDF silently reads zeros beyond a file's end.
  void check_size() const {
    int format = 0;
    int n_variables = 0;
    check(nc_inq_format(id_, &format));
    check(nc_inq_nvars(id_, &n_variables));
    constexpr double best_compression = 2000;
    const bool compressed = format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC;
    double total = 0;
    for (int variable = 0; variable < n_variables; ++variable) {
      nc_type type = NC_NAT;
      std::size_t size = 0;
      check(nc_inq_vartype(id_, variable, &type));
      check(nc_inq_type(id_, type, nullptr, &size));
      const std::vector<std::size_t> lengths = shape(variable);
      total += std::accumulate(lengths.begin(), lengths.end(), static_cast<double>(size),
                               std::multiplies<double>());
    }
    if (total > static_cast<double>(bytes_) * (compressed ? best_compression : 1)) {
      damaged(text("its arrays need ", total, " bytes, but it has ", bytes_));
    }
  }

  /// The length of a netCDF dimension, or 0 if the file has none of that name.
  [[nodiscard]] std::size_t dimension(const std::string& name) const {
    int id = 0;
    std::size_t length = 0;
    if (nc_inq_dimid(id_, name.c_str(), &id) == NC_NOERR) check(nc_inq_dimlen(id_, id, &length));
    return length;
  }

  /// The values of a netCDF variable, or none if the file has no variable of that name.
  template <class T>
  [[nodiscard]] std::vector<T> array(const std::string& name) const {
    int id = 0;
    if (nc_inq_varid(id_, name.c_str(), &id) != NC_NOERR) return {};
    const std::vector<std::size_t> lengths = shape(id);
    std::vector<T> values(
        std::accumulate(lengths.begin(), lengths.end(), std::size_t{1}, std::multiplies()));
    if (values.empty()) return values;
    if constexpr (std::is_same_v<T, double>) check(nc_get_var_double(id_, id, values.data()));
    if constexpr (std::is_same_v<T, long>) check(nc_get_var_long(id_, id, values.data()));
    if constexpr (std::is_same_v<T, char>) check(nc_get_var_text(id_, id, values.data()));
    return values;
  }

  [[nodiscard]] std::string attribute(const std::string& variable, const char* name) const {
    int id = 0;
    std::size_t length = 0;
    check(nc_inq_varid(id_, variable.c_str(), &id));
    check(nc_inq_attlen(id_, id, name, &length));
    std::string value(length, '\0');
    check(nc_get_att_text(id_, id, name, value.data()));
    return value.substr(0, value.find('\0'));
  }

 private:
  void check(int status) const {
    if (status != NC_NOERR) damaged(nc_strerror(status));
  }

  [[nodiscard]] std::vector<std::size_t> shape(int variable) const {
    int rank = 0;
    check(nc_inq_varndims(id_, variable, &rank));
    std::vector<int> ids(rank);
    check(nc_inq_vardimid(id_, variable, ids.data()));
    std::vector<std::size_t> lengths(rank);
    for (int k = 0; k < rank; ++k) check(nc_inq_dimlen(id_, ids[k], &lengths[k]));
    return lengths;
  }

  std::string name_;
  std::uintmax_t bytes_;
  int id_ = 0;
};

/// The element types whose names start with `prefix`.
struct ExodusFamily {
  std::string_view prefix;
  Shape shape;
  std::string_view nodes;               ///< the node order, in the notation of node_order
  std::vector<std::string_view> sides;  // [side number - 1]: its vertices
};

const ExodusFamily* find_family(const std::string& type) {
  constexpr std::string_view line = "0 1 01";
  constexpr std::string_view quadrilateral = "0 1 2 3 01 12 23 30 0123";
  static const ExodusFamily families[] = {
      {"bar", Shape::line, line, {"0", "1"}},
      {"beam", Shape::line, line, {"0", "1"}},
      {"edge", Shape::line, line, {"0", "1"}},
      {"truss", Shape::line, line, {"0", "1"}},
      {"tri", Shape::triangle, "0 1 2 01 12 20", {"01", "12", "20"}},
      {"quad", Shape::quadrilateral, quadrilateral, {"01", "12", "23", "30"}},
      {"shell", Shape::quadrilateral, quadrilateral, {"01", "12", "23", "30"}},
      {"tet", Shape::tetrahedron, "0 1 2 3 01 12 20 03 13 23", {"013", "123", "032", "021"}},
      {"hex",
       Shape::hexahedron,
       "0 1 2 3 4 5 6 7 01 12 23 30 04 15 26 37 45 56 67 74 01234567 0123 4567 0374 1265 0154 2376",
       {"0154", "1265", "2376", "0473", "0321", "4567"}},
      {"wedge",
       Shape::wedge,
       "0 1 2 3 4 5 01 12 20 03 14 25 34 45 53 0143 1254 2035",
       {"0143", "1254", "0352", "021", "345"}},
      {"pyr",
       Shape::pyramid,
       "0 1 2 3 4 01 12 23 30 04 14 24 34 0123",
       {"014", "124", "234", "043", "0321"}}};
  const auto* found = std::ranges::find_if(
      families, [&](const ExodusFamily& one) { return type.starts_with(one.prefix); });
  return found == std::end(families) ? nullptr : found;
}

class ExodusParser {
 public:
  explicit ExodusParser(const std::filesystem::path& path) : in_(path) {
    mesh_.source = path.string();
  }

  FileMesh parse() {
    in_.check_size();
    read_nodes();
    tags_ = in_.array<long>("elem_num_map");
    for_each_named("eb", "num_el_blk",
                   [&](const std::string& k, const std::string& name) { read_block(k, name); });
    if (elements_.size() != in_.dimension("num_elem"))
      in_.damaged("its blocks do not add up to its elements");
    for_each_named("ss", "num_side_sets",
                   [&](const std::string& k, const std::string& name) { read_side_set(k, name); });
    for_each_named("ns", "num_node_sets", [&](const std::string& k, const std::string& name) {
      for (const long node : in_.array<long>("node_ns" + k))
        mesh_.node_sets[name].push_back(checked_node(node));
    });
    return std::move(mesh_);
  }

 private:
  struct Block {
    const ExodusFamily* family;  // null for points
    int dim;
    bool two_faces;  // whether its sides 1 and 2 are its faces, as in a shell
    std::size_t width;
    std::vector<Index> nodes;  // in the file's order
  };

  struct Element {
    Index block, in_block, position;
  };

  void read_nodes() {
    n_nodes_ = in_.dimension("num_nodes");
    space_dim_ = in_.dimension("num_dim");
    if (space_dim_ < 1 || space_dim_ > 3 || n_nodes_ > max_mesh_entries)
      in_.damaged("it has no sound num_dim or num_nodes");
    std::vector<double> by_axis = in_.array<double>("coord");
    for (std::size_t d = 0; d < space_dim_ && by_axis.size() < n_nodes_ * space_dim_; ++d) {
      const std::vector<double> one = in_.array<double>(text("coord", "xyz"[d]));
      by_axis.insert(by_axis.end(), one.begin(), one.end());
    }
    if (by_axis.size() != n_nodes_ * space_dim_)
      in_.damaged("its coordinates do not fit its nodes");
    mesh_.coordinates.resize(3 * n_nodes_);
    for (std::size_t k = 0; k < by_axis.size(); ++k)
      mesh_.coordinates[k % n_nodes_ * 3 + k / n_nodes_] = by_axis[k];
    check_coordinates(mesh_.coordinates, 3, mesh_.source);
  }

  /// Calls `visit(k, name)` for each block or set, where k is its position from 1, as text. One
  /// without a name is called "#ID".
  template <class Visit>
  void for_each_named(const std::string& stem, const std::string& dimension,
                      const Visit& visit) const {
    const std::size_t count = in_.dimension(dimension);
    const std::vector<long> ids = in_.array<long>(stem + "_prop1");
    const std::vector<char> names = in_.array<char>(stem + "_names");
    if (ids.size() != count) in_.damaged("its blocks or sets lack their numbers");
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t width = names.size() / count;
      const std::string_view padded(names.data() + k * width, width);
      const std::string_view name = trimmed(padded.substr(0, padded.find('\0')));
      visit(std::to_string(k + 1), name.empty() ? text('#', ids[k]) : std::string(name));
    }
  }

  [[nodiscard]] Index checked_node(long node) const {
    if (node < 1 || node > static_cast<long>(n_nodes_))
      in_.damaged(text("it names node ", node, " of ", n_nodes_));
    return static_cast<Index>(node - 1);
  }

  void read_block(const std::string& k, const std::string& name) {
    const std::vector<long> listed = in_.array<long>("connect" + k);
    if (listed.empty()) return;
    const std::string type = in_.attribute("connect" + k, "elem_type");
    const std::size_t width = in_.dimension("num_nod_per_el" + k);
    const ExodusFamily* family = width == 1 ? nullptr : find_family(lower_case(type));
    std::optional<CellKind> kind;
    for (const auto geometry :
         {CellGeometry::linear, CellGeometry::serendipity, CellGeometry::quadratic}) {
      if (family != nullptr && std::cmp_equal(n_nodes({family->shape, geometry}), width))
        kind = {family->shape, geometry};
    }
    if (!kind && width != 1) {
      throw InputError(
          text(mesh_.source, ": the block ", in_quotes(name), " has elements of type ",
               printable(type), " with ", width,
               " nodes, which are not supported; export cells of first or second order"));
    }
    const int dim = kind ? shape_of(*kind).dim : 0;
    FileElements& elements = mesh_.elements[dim];
    if (listed.size() % width != 0 || elements.nodes.size() + listed.size() > max_mesh_entries)
      in_.damaged("a block has no sound size");
    const bool two_faces = dim == 2 && space_dim_ == 3 && family->prefix != "quad";
    Block& block = blocks_.emplace_back(Block{family, dim, two_faces, width, {}});
    for (const long node : listed) block.nodes.push_back(checked_node(node));
    const std::vector<int> order = kind ? node_order(*kind, family->nodes) : std::vector{0};
    std::vector<Index>& set = elements.sets[name];
    std::vector<Index> nodes;
    for (std::size_t e = 0; e < listed.size() / width; ++e) {
      nodes.clear();
      for (const int at : order) nodes.push_back(block.nodes[e * width + at]);
      if (kind) reduce_collapsed(elements.kinds.emplace_back(*kind), nodes);
      elements.nodes.insert(elements.nodes.end(), nodes.begin(), nodes.end());
      set.push_back(elements.size());
      elements_.push_back(
          {static_cast<Index>(blocks_.size() - 1), static_cast<Index>(e), elements.size()});
      elements.tags.push_back(elements_.size() <= tags_.size() ? tags_[elements_.size() - 1]
                                                               : std::ssize(elements_));
    }
  }

  void read_side_set(const std::string& k, const std::string& name) {
    const std::vector<long> members = in_.array<long>("elem_ss" + k);
    const std::vector<long> sides = in_.array<long>("side_ss" + k);
    if (members.size() != sides.size()) in_.damaged("a side set has not one side for each element");
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (members[i] < 1 || members[i] > std::ssize(elements_))
        in_.damaged(text("it names element ", members[i], " of ", elements_.size()));
      const Element& element = elements_[members[i] - 1];
      const Block& block = blocks_[element.block];
      const long side = sides[i] - (block.two_faces ? 3 : 1);
      if (block.dim < mesh_.cell_dimension() || (block.two_faces && (side == -1 || side == -2))) {
        mesh_.elements[block.dim].sets[name].push_back(element.position);
        continue;
      }
      if (block.family == nullptr || side < 0 || side >= std::ssize(block.family->sides)) {
        in_.damaged(text("the side set ", in_quotes(name), " names side ", sides[i], " of element ",
                         members[i]));
      }
      ShapeEntity facet;
      for (const char digit : block.family->sides[side]) facet.vertices[facet.size++] = digit - '0';
      const auto nodes =
          std::span(block.nodes).subspan(element.in_block * block.width, block.width);
      mesh_.surfaces[name].push_back({element.position, facet_key(nodes, facet)});
    }
  }

  NetcdfFile in_;
  FileMesh mesh_;
  std::size_t n_nodes_ = 0;
  std::size_t space_dim_ = 0;
  std::vector<long> tags_;
  std::vector<Block> blocks_;
  std::vector<Element> elements_;
};

}  // namespace

bool have_netcdf() { return true; }

FileMesh parse_exodus(const std::filesystem::path& path) { return ExodusParser(path).parse(); }

}  // namespace cementite::detail
