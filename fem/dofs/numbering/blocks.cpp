// Assigns each cell to a block by its kind and by the fields that it lacks, on the host.

#include "cementite/fem/dofs/numbering/blocks.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

void check_fields(const GridBase& grid, const std::vector<FieldInfo>& fields) {
  if (fields.size() > 32) throw InputError("a dof handler takes at most 32 fields");
  for (const FieldInfo& field : fields) {
    if (is_piola(field) && grid.cell_dimension() < grid.dimension()) {
      throw InputError(text("the field '", field.name, "' is ", name(field.family),
                            ", which needs cells of the dimension of space, and not a surface or "
                            "a line in it"));
    }
    const bool shares_no_vertices = is_piola(field) || field.family == Family::crouzeix_raviart ||
                                    field.family == Family::rannacher_turek;
    if (shares_no_vertices && grid.state().has_hanging_nodes) {
      throw InputError(text("the field '", field.name, "' is ", name(field.family),
                            ", which cannot be tied across the hanging nodes of this grid; adapt a "
                            "mesh of triangles or tetrahedra, which stays conforming"));
    }
    for (const FieldInfo* other = fields.data(); other != &field; ++other) {
      if (other->name == field.name) {
        throw InputError(text("two fields are named '", field.name, "'; rename one"));
      }
    }
  }
}

// Bit f of `absent` is set if the cells lack field f.
CellBlock make_block(CellKind kind, std::uint32_t absent, const std::vector<FieldInfo>& fields) {
  CellBlock block{kind, fields};
  for (FieldInfo& field : block.fields) {
    field.n_nodes = (absent & 1) != 0 ? 0 : Basis::of(kind.shape, field.family, field.order).size();
    absent >>= 1;
  }
  stack_fields(block.fields);
  return block;
}

struct BlockKey {
  Shape shape;
  CellGeometry geometry;
  std::uint32_t absent;

  bool operator<(const BlockKey& other) const {
    return std::tie(shape, geometry, absent) < std::tie(other.shape, other.geometry, other.absent);
  }
};

// Creates the blocks and assigns the cells. The keys are gathered from all parts, so that every
// part numbers the blocks alike.
void sort_cells(const GridBase& grid, const std::vector<FieldInfo>& fields, Numbering& result) {
  std::uint32_t restricted = 0;
  for (std::size_t f = 0; f < fields.size(); ++f) restricted |= fields[f].cell_set ? 1U << f : 0;
  if (grid.n_global_cells() == 0 || (grid.kinds().size() == 1 && restricted == 0)) {
    result.blocks = {make_block(grid.kinds()[0], 0, fields)};
    result.blocks[0].count = grid.n_cells();
    return;
  }
  std::vector<std::uint32_t> absent(grid.n_cells(), restricted);
  for (std::size_t f = 0; f < fields.size(); ++f) {
    if (!fields[f].cell_set) continue;
    for (const Index cell : grid.cell_set(*fields[f].cell_set)) absent[cell] &= ~(1U << f);
  }
  const auto key_of = [&](Index cell) {
    return BlockKey{grid.kind(cell).shape, grid.kind(cell).geometry, absent[cell]};
  };
  std::set<BlockKey> seen;
  std::vector<BlockKey> keys;
  for (Index cell = 0; cell < std::ssize(absent); ++cell) {
    if (seen.insert(key_of(cell)).second) keys.push_back(key_of(cell));
  }
  std::map<BlockKey, Index> numbers;
  for (const BlockKey& key : gather_to_all(grid.context().communicator(), keys)) {
    if (!numbers.try_emplace(key, static_cast<Index>(numbers.size())).second) continue;
    result.blocks.push_back(make_block({key.shape, key.geometry}, key.absent, fields));
  }
  for (Index cell = 0; cell < std::ssize(absent); ++cell) {
    result.host_cell_blocks.push_back(numbers.at(key_of(cell)));
    ++result.blocks[result.host_cell_blocks.back()].count;
  }
  for (std::size_t b = 1; b < result.blocks.size(); ++b) {
    result.blocks[b].first = result.blocks[b - 1].first + result.blocks[b - 1].count;
  }
  if (result.blocks.size() == 1) result.host_cell_blocks = {};
  result.cell_blocks = to_device(grid.context().space(), "Cementite::Numbering::cell_blocks",
                                 result.host_cell_blocks);
}

void count_zones(const LocalPartition& partition, Numbering& result) {
  for (Index cell = 0; cell < std::ssize(partition.zones); ++cell) {
    CellBlock& block = result.blocks[result.block_of(cell)];
    block.n_partition_boundary += partition.zones[cell] == Zone::partition_boundary ? 1 : 0;
    block.n_outer += partition.zones[cell] == Zone::outer ? 1 : 0;
  }
}

}  // namespace

void stack_fields(std::vector<FieldInfo>& fields) {
  int nodes = 0;
  int dofs = 0;
  for (FieldInfo& field : fields) {
    field.first_node = nodes;
    field.first_dof = dofs;
    nodes += field.n_nodes;
    dofs += field.n_nodes * field.n_components;
  }
}

Numbering find_blocks(const GridBase& grid, std::vector<FieldInfo>& fields) {
  check_fields(grid, fields);
  Numbering result;
  sort_cells(grid, fields, result);
  if (grid.local_partition() != nullptr) count_zones(*grid.local_partition(), result);
  for (std::size_t f = 0; f < fields.size(); ++f) {
    for (const CellBlock& block : result.blocks) {
      fields[f].n_nodes = std::max(fields[f].n_nodes, block.fields[f].n_nodes);
    }
    if (fields[f].n_nodes == 0) {
      throw InputError(text("the field '", fields[f].name, "' lives on the cell set '",
                            *fields[f].cell_set, "', which is empty; give it cells"));
    }
  }
  stack_fields(fields);
  result.nodes_per_cell = count_nodes(fields);
  result.dofs_per_cell = count_dofs(fields);
  return result;
}

}  // namespace cementite::detail
