// Converts grids, solutions, point data and numbers to and from the keyed records of a checkpoint
// file.

#include "cementite/fem/io/checkpoint.hpp"

#include <algorithm>
#include <iostream>
#include <limits>

#include "cementite/core/atomic_file.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/io/checkpoint/regrow.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::Records;
using detail::text;

// These names are part of the file format, so they must never change.
const char* stored_name(Family family) {
  switch (family) {
    case Family::lagrange:
      return "Lagrange";
    case Family::discontinuous_lagrange:
      return "discontinuous Lagrange";
    case Family::serendipity:
      return "serendipity";
    case Family::crouzeix_raviart:
      return "Crouzeix-Raviart";
    case Family::rannacher_turek:
      return "Rannacher-Turek";
    case Family::bubble_enriched_lagrange:
      return "bubble-enriched Lagrange";
    case Family::nedelec:
      return "Nedelec";
    case Family::raviart_thomas:
      return "Raviart-Thomas";
    case Family::brezzi_douglas_marini:
      return "Brezzi-Douglas-Marini";
  }
  return "";
}

// The layout and keys of this part's owned dofs. A dof's key is its first position in the [global
// cell][dof of the cell] table, which does not depend on the partition or the dof order. The owner
// of a dof holds all cells that touch the dof, so no communication is needed.
Records field_records(const DofHandlerBase& dofs) {
  const GridBase& grid = dofs.grid();
  Records records{
      std::to_string(dofs.ndofs()) + " dofs on " + std::to_string(grid.n_global_cells()) + " cells",
      sizeof(double)};
  for (const FieldInfo& field : dofs.fields()) {
    records.layout += text(", ", field.name, " (", field.n_components, " x ",
                           stored_name(field.family), " ", field.order, ")");
  }
  const Index n_owned = dofs.map()->n_owned();
  records.keys.assign(n_owned, std::numeric_limits<GlobalIndex>::max());
  const std::vector<Index> table = dofs.cell_dofs();
  const GlobalIndex width = dofs.ndofs_per_cell();
  for (Index cell = 0; cell < grid.n_cells(); ++cell) {
    const GlobalIndex first = grid.global_cell(cell) * width;
    for (int k = 0; k < width; ++k) {
      const Index dof = table[cell * width + k];
      if (dof >= 0 && dof < n_owned) records.keys[dof] = std::min(records.keys[dof], first + k);
    }
  }
  return records;
}

// The layout and keys of point data: one record for each owned cell, keyed by its global number.
// The layout gives the largest number of points in any cell. On a mixed mesh, that does not tell
// the two tetrahedral rules of degree 4 apart, so the layout also names the rule with positive
// weights.
Records point_records(const detail::PointLayout& layout, std::size_t value_bytes,
                      bool name_rule = true) {
  layout.require_cells("be part of a checkpoint");
  const GridBase& grid = layout.grid;
  Records records{std::to_string(value_bytes) + " bytes at " + std::to_string(layout.n_points()) +
                      " points of " + std::to_string(grid.n_global_cells()) + " cells",
                  layout.n_points() * value_bytes};
  if (name_rule && layout.has_positive_quartic_rule()) {
    records.layout += ", Witherden-Vincent 4 in tetrahedra";
  }
  for (Index cell = 0; cell < grid.n_owned_cells(); ++cell) {
    records.keys.push_back(grid.global_cell(cell));
  }
  return records;
}

struct StoredPoints {
  detail::PointLayout layout;
  Records records;
};

// Finds the layout in which the file holds the table `name`: the data's own, or that with the other
// tetrahedral rule of degree 4. If neither matches, the result is the data's own layout, which
// RecordFile::read then refuses.
StoredPoints stored_points(const detail::RecordFile& file, const std::string& name,
                           const detail::PointLayout& own, std::size_t value_bytes) {
  const auto in_file = [&](const StoredPoints& points) {
    return file.has(name, points.records.layout);
  };
  StoredPoints same{own, point_records(own, value_bytes)};
  const auto other_layout = own.with_other_quartic_rule();
  if (in_file(same) || !other_layout) return same;
  StoredPoints other{*other_layout, point_records(*other_layout, value_bytes)};

  // Release 0.1.0 never named the rule, and used 14 points only where a driver chose them.
  StoredPoints unnamed{own, point_records(own, value_bytes, false)};
  if (in_file(unnamed) && !(own.by_default && in_file(other))) return unnamed;
  return own.by_default && in_file(other) ? other : same;
}

// Copies the first `bytes` of each of `count` rows. `from_row` and `to_row` are strides in bytes.
void copy_rows(const char* from, std::size_t from_row, char* to, std::size_t to_row,
               std::size_t bytes, std::size_t count) {
  for (std::size_t k = 0; k < count; ++k) std::copy_n(from + k * from_row, bytes, to + k * to_row);
}

Records number_records() { return {"a number", sizeof(double), {0}}; }

// Record 0 has the number of cells in place of a root, and record 1 + k the history of cell k.
Records grid_records(GlobalIndex n_roots) {
  return {text("the refinement of ", std::to_string(n_roots), " cells"),
          sizeof(detail::CellHistory)};
}

template <class T>
std::vector<char> to_bytes(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const char*>(values.data());
  return {first, first + values.size() * sizeof(T)};
}

template <class T = double>
std::vector<T> from_bytes(const std::vector<char>& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(values.data()));
  return values;
}

}  // namespace

void Checkpoint::insert(const std::string& name, Records records, const GridBase* grid) {
  if (grid != nullptr) {
    records.mesh = fingerprint_.of(*grid);
    inputs_.insert(inputs_.end(), grid->model().files.begin(), grid->model().files.end());
  }
  if (tables_.emplace(name, std::move(records)).second) return;
  throw InputError(text("the checkpoint has '", name,
                        "' already; choose another name, or make a new Checkpoint for each state"));
}

template <class T>
void Checkpoint::add(const std::string& name, const DofHandlerBase& dofs, const Vector<T>& u) {
  detail::require_same_map(dofs.map(), u.map(), "the checkpoint's dof handler and the solution");
  Records records = field_records(dofs);
  const std::vector<T> values = u.to_host();
  records.bytes = to_bytes(std::vector<double>(values.begin(), values.end()));
  insert(name, std::move(records), &dofs.grid());
}

void Checkpoint::add_points(const std::string& name, const detail::PointLayout& layout,
                            std::size_t value_bytes, const void* values) {
  Records records = point_records(layout, value_bytes);
  const std::size_t count = records.keys.size(), row = layout.stride * value_bytes;
  const DeviceArray<char> owned(static_cast<char*>(const_cast<void*>(values)), count * row);
  const std::vector<char> rows = detail::to_host(layout.grid.context().space(), owned);
  records.bytes.resize(count * records.record_bytes);
  copy_rows(rows.data(), row, records.bytes.data(), records.record_bytes, records.record_bytes,
            count);
  insert(name, std::move(records), &layout.grid);
}

void Checkpoint::add(const std::string& name, const GridBase& grid) {
  const Communicator& ranks = context_.communicator();
  std::vector<detail::CellHistory> leaves = detail::owned_leaves(grid);
  const double last_root = ranks.max(leaves.empty() ? -1 : static_cast<double>(leaves.back().root));
  Records records = grid_records(static_cast<GlobalIndex>(last_root) + 1);
  for (Index cell = 0; cell < grid.n_owned_cells(); ++cell)
    records.keys.push_back(1 + grid.global_cell(cell));
  if (ranks.rank() == 0) {
    records.keys.push_back(0);
    leaves.push_back({.root = grid.n_global_cells()});
  }
  records.bytes = to_bytes(leaves);
  insert(name, std::move(records), &grid);
}

void Checkpoint::add(const std::string& name, double number) {
  Records records = number_records();
  records.keys.resize(context_.communicator().rank() == 0 ? 1 : 0);
  records.bytes = to_bytes(std::vector<double>(records.keys.size(), number));
  insert(name, std::move(records));
}

void Checkpoint::write(const std::filesystem::path& path) const {
  agree_on_errors(context_.communicator(), [&] { protect_mesh_files(inputs_, path); });
  detail::write_records(context_.communicator(), path, tables_);
}

void Restart::read_on(const GridBase& grid, const std::string& name, Records& records) const {
  if (!options_.moved_nodes) records.mesh = fingerprint_.of(grid);
  file_.read(name, records);
}

template <class T>
void Restart::read(const std::string& name, const DofHandlerBase& dofs, Vector<T>& u) const {
  detail::require_same_map(dofs.map(), u.map(), "the restart's dof handler and the solution");
  Records records = field_records(dofs);
  read_on(dofs.grid(), name, records);
  const std::vector<double> values = from_bytes(records.bytes);
  u = Vector<T>(u.map(), std::vector<T>(values.begin(), values.end()));
}

detail::PointLayout Restart::read_points(const std::string& name, const detail::PointLayout& own,
                                         std::size_t value_bytes, void* values) const {
  StoredPoints stored = stored_points(file_, name, own, value_bytes);
  Records& records = stored.records;
  read_on(own.grid, name, records);
  const std::size_t count = records.keys.size(), row = own.stride * value_bytes;
  std::vector<char> rows(count * row);
  copy_rows(records.bytes.data(), records.record_bytes, rows.data(), row, records.record_bytes,
            count);
  const Context& context = own.grid.context();
  detail::copy_array(context.space(), DeviceArray<char>(static_cast<char*>(values), rows.size()),
                     detail::HostSpan<const char>(rows.data(), rows.size()));
  context.fence();  // the source is freed on return
  if (stored.layout.rule != own.rule && context.communicator().rank() == 0) {
    // The library checks the rule in its own kernels, but not in a kernel that the driver launches.
    std::cerr << text("warning: the checkpoint holds '", name, "' at ",
                      stored.layout.rule.at(Shape::tetrahedron).size(),
                      " points in a tetrahedron, not ", own.rule.at(Shape::tetrahedron).size(),
                      "; the point data take on that rule, so read them with their quadrature()\n");
  }
  return stored.layout;
}

GridBase Restart::read_grid(const std::string& name, const GridBase& initial) const {
  const Communicator& ranks = initial.context().communicator();
  Records header = grid_records(initial.n_global_cells());
  Records records = header;
  header.keys = {0};
  file_.read(name, header);
  const GlobalIndex size = from_bytes<detail::CellHistory>(header.bytes)[0].root;
  for (GlobalIndex key = 1 + ranks.rank(); key <= size; key += ranks.size())
    records.keys.push_back(key);
  file_.read(name, records);
  const auto grid = detail::regrow(initial, from_bytes<detail::CellHistory>(records.bytes));
  if (!grid) {
    throw InputError(
        text("the checkpoint's '", name,
             "' was adapted from another mesh; pass the grid that the run began with"));
  }
  read_on(*grid, name, header);
  return *grid;
}

double Restart::number(const std::string& name) const {
  Records records = number_records();
  file_.read(name, records);
  return from_bytes(records.bytes)[0];
}

template void Checkpoint::add(const std::string&, const DofHandlerBase&, const Vector<float>&);
template void Checkpoint::add(const std::string&, const DofHandlerBase&, const Vector<double>&);
template void Restart::read(const std::string&, const DofHandlerBase&, Vector<float>&) const;
template void Restart::read(const std::string&, const DofHandlerBase&, Vector<double>&) const;

}  // namespace cementite
