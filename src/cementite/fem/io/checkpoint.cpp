#include "cementite/fem/io/checkpoint.hpp"

#include <algorithm>
#include <limits>

#include "cementite/core/error.hpp"

namespace cementite {
namespace {

using detail::Records;
using detail::text;

// Files hold these words, so they must never change.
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
  }
  return "";
}

// A dof's key is its first place in the table of dofs by cell of the whole mesh. Its owner has all
// of its cells.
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

Records point_records(const GridBase& grid, int n_points, std::size_t value_bytes) {
  Records records{std::to_string(value_bytes) + " bytes at " + std::to_string(n_points) +
                      " points of " + std::to_string(grid.n_global_cells()) + " cells",
                  n_points * value_bytes};
  for (Index cell = 0; cell < grid.n_owned_cells(); ++cell) {
    records.keys.push_back(grid.global_cell(cell));
  }
  return records;
}

Records number_records() { return {"a number", sizeof(double), {0}}; }

std::vector<char> to_bytes(const std::vector<double>& values) {
  const auto* first = reinterpret_cast<const char*>(values.data());
  return {first, first + values.size() * sizeof(double)};
}

std::vector<double> to_numbers(const std::vector<char>& bytes) {
  std::vector<double> values(bytes.size() / sizeof(double));
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(values.data()));
  return values;
}

}  // namespace

void Checkpoint::insert(const std::string& name, Records records) {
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
  insert(name, std::move(records));
}

void Checkpoint::add_points(const std::string& name, const GridBase& grid, int n_points,
                            std::size_t value_bytes, const void* values) {
  Records records = point_records(grid, n_points, value_bytes);
  const DeviceArray<char> owned(static_cast<char*>(const_cast<void*>(values)),
                                records.keys.size() * records.record_bytes);
  records.bytes = detail::to_host(grid.context().space(), owned);
  insert(name, std::move(records));
}

void Checkpoint::add(const std::string& name, double number) {
  Records records = number_records();
  records.keys.resize(context_.communicator().rank() == 0 ? 1 : 0);
  records.bytes = to_bytes(std::vector<double>(records.keys.size(), number));
  insert(name, std::move(records));
}

void Checkpoint::write(const std::filesystem::path& path) const {
  detail::write_records(context_.communicator(), path, tables_);
}

template <class T>
void Restart::read(const std::string& name, const DofHandlerBase& dofs, Vector<T>& u) const {
  detail::require_same_map(dofs.map(), u.map(), "the restart's dof handler and the solution");
  Records records = field_records(dofs);
  file_.read(name, records);
  const std::vector<double> values = to_numbers(records.bytes);
  const Vector<T> on_device(u.map(), std::vector<T>(values.begin(), values.end()));
  u = on_device;  // copied, so that views of u stay good
}

void Restart::read_points(const std::string& name, const GridBase& grid, int n_points,
                          std::size_t value_bytes, void* values) const {
  Records records = point_records(grid, n_points, value_bytes);
  file_.read(name, records);
  const std::size_t size = records.bytes.size();
  Kokkos::deep_copy(grid.context().space(), DeviceArray<char>(static_cast<char*>(values), size),
                    detail::HostSpan<const char>(records.bytes.data(), size));
  grid.context().fence();  // the source is freed on return
}

double Restart::number(const std::string& name) const {
  Records records = number_records();
  file_.read(name, records);
  return to_numbers(records.bytes)[0];
}

template void Checkpoint::add(const std::string&, const DofHandlerBase&, const Vector<float>&);
template void Checkpoint::add(const std::string&, const DofHandlerBase&, const Vector<double>&);
template void Restart::read(const std::string&, const DofHandlerBase&, Vector<float>&) const;
template void Restart::read(const std::string&, const DofHandlerBase&, Vector<double>&) const;

}  // namespace cementite
