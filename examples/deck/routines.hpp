#pragma once

// What the routines of solids and of heat share: tables, temperatures, nodal sums and loaded
// facets.

#include "deck/part.hpp"

namespace deck {

using Symmetric = SymmetricTensor<3>;

/// Stands for the temperature of a job that has none. It selects the first row of each table.
inline constexpr double coldest = -1e300;

/// A table at one temperature. It is linear between its rows, and constant beyond them.
class TableRow {
 public:
  KOKKOS_FUNCTION TableRow(const DeviceTable<double>& numbers, const Table& table, double at) {
    const int stride = table.width + 1;
    const double* rows = &numbers[table.first];
    int low = 0, high = table.rows;
    while (high - low > 1) {
      const int middle = (low + high) / 2;
      (rows[middle * stride] <= at ? low : high) = middle;
    }
    below_ = above_ = rows + low * stride;
    if (high == table.rows || at < *below_) return;
    above_ += stride;
    rate_ = 1 / (*above_ - *below_);
    share_ = (at - *below_) * rate_;
  }

  [[nodiscard]] KOKKOS_FUNCTION double below(int k) const { return below_[k + 1]; }
  [[nodiscard]] KOKKOS_FUNCTION double above(int k) const { return above_[k + 1]; }
  [[nodiscard]] KOKKOS_FUNCTION double blend(double a, double b) const {
    return a + share_ * (b - a);
  }
  [[nodiscard]] KOKKOS_FUNCTION double slope(int k) const { return rate_ * (above(k) - below(k)); }
  KOKKOS_FUNCTION double operator[](int k) const { return blend(below(k), above(k)); }

 private:
  const double* below_;
  const double* above_;
  double share_ = 0;
  double rate_ = 0;
};

/// The first value of a table, or 0 if it is empty.
KOKKOS_INLINE_FUNCTION double look_up(const ModelView& model, const Table& table,
                                      double temperature) {
  return table.rows == 0 ? 0 : TableRow(model.numbers, table, temperature)[0];
}

/// The tensors that the components 11, 22, 33, 12, 13 and 23 in a frame's axes multiply.
KOKKOS_INLINE_FUNCTION Vec<6, Symmetric> tensor_basis(const Frame& frame, const Vec<3>& x) {
  double rows[3][3];
  frame.axes_at(x.components, rows);
  Vec<6, Symmetric> basis{};
  for (int k = 0; k < 6; ++k) {
    const double* a = rows[k < 3 ? k : k / 5];
    const double* b = rows[k < 3 ? k : k / 2];
    basis[k] = (k < 3 ? 1.0 : 2.0) *
               to_symmetric(outer(Vec<3>{a[0], a[1], a[2]}, Vec<3>{b[0], b[1], b[2]}));
  }
  return basis;
}

/// A conductivity or an expansion, in global axes.
KOKKOS_INLINE_FUNCTION Symmetric tensor_at(const ModelView& model, const Table& table,
                                           const Frame& frame, const Vec<3>& x,
                                           double temperature) {
  const TableRow row(model.numbers, table, temperature);
  if (table.width == 1) return row[0] * symmetric_identity<3>();
  const Vec<6, Symmetric> basis = tensor_basis(frame, x);
  Symmetric tensor{};
  for (int k = 0; k < 6; ++k) tensor += row[k] * basis[k];
  return tensor;
}

KOKKOS_INLINE_FUNCTION void write_tensor(const Symmetric& S, double* to) {
  const double values[] = {S(0, 0), S(1, 1), S(2, 2), S(0, 1), S(0, 2), S(1, 2)};
  for (int k = 0; k < 6; ++k) to[k] = values[k];
}

KOKKOS_INLINE_FUNCTION Symmetric read_tensor(const double* c) {
  return from_voigt(Vec<6>{c[0], c[1], c[2], c[5], c[4], c[3]});
}

/// The temperatures that the material sees at a cell's points. See Rule::smoothing.
template <class Value>
class PointTemperatures {
 public:
  template <class Cell>
  KOKKOS_FUNCTION PointTemperatures(const Cell& cell, const VectorView<const double>& field,
                                    const RuleView& rule)
      : rule_(rule) {
    if (field.data == nullptr) return;
    for (const auto& qp : cell.quadrature_points()) raw_[n_++] = qp.function_value(field);
  }

  KOKKOS_FUNCTION Value operator[](int q) const {
    Value sum{};
    for (int r = 0; r < n_; ++r) sum += rule_.smoothing[q * n_ + r] * raw_[r];
    return sum;
  }

 private:
  const RuleView& rule_;
  int n_ = 0;
  Value raw_[most_points];
};

template <int Components>
struct NodalSums {
  static constexpr bool whole_matrix = true;

  DeviceTable<CellInfo> cells;
  RuleView rule;
  const double* records;
  int width;
  int column;
  int end;

  template <class Cell, class Sums>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Sums& fe) const {
    const double* own = records + cells[cell.id()].first_point * width + column;
    for (int i = 0; i < cell.ndofs(); ++i) {
      double sum = 0;
      for (int q = 0; q < rule.n_points && column + i % Components < end; ++q) {
        sum += rule.extrapolation[i / Components * rule.n_points + q] *
               own[q * width + i % Components];
      }
      fe(i) += sum;
    }
  }
};

/// An assembler for the cells of each of the model's rules.
template <int Components>
std::vector<Assembler<Dofs<Components>, CustomQuadrature>> make_assemblers(
    const Part& part, const Dofs<Components>& dofs) {
  std::vector<Assembler<Dofs<Components>, CustomQuadrature>> all;
  for (std::size_t k = 0; k < part.rules.size(); ++k) {
    if (part.rules.size() == 1) {
      all.emplace_back(dofs, part.model.rules[k].in_cells);
    } else {
      all.emplace_back(dofs, part.cells_by_rule[k], part.model.rules[k].in_cells);
    }
  }
  return all;
}

/// The values of some kinds of condition on each loaded facet.
struct FacetValuesView {
  DeviceTable<Index> first;  ///< [cell][facet]
  DeviceTable<double> values;

  template <class Facet>
  [[nodiscard]] KOKKOS_FUNCTION const double* on(const Facet& facet) const {
    return &values[first[facet.id() * facets_per_cell + facet.facet()]];
  }
};

/// The facets on which a step has conditions of some kinds.
template <int Components>
class LoadedFacets {
 public:
  LoadedFacets(const Part& part, const Dofs<Components>& dofs, const Step& step,
               std::vector<Load> kinds)
      : part_(part), step_(step), kinds_(std::move(kinds)) {
    std::map<int, std::vector<FacetIndex>> by_rule;  // with the same keys on all parts
    for (const Load kind : kinds_) {
      for (const Condition& condition : step[kind]) {
        auto& facets = by_rule[part.model.cell_rules[condition.target / facets_per_cell]];
        first_.resize(part.cells.size() * facets_per_cell, -1);
        const Index side = local_side(condition);
        if (side < 0 || first_[side] >= 0) continue;
        first_[side] = std::exchange(size_, size_ + static_cast<Index>(kinds_.size()));
        facets.push_back({side / facets_per_cell, side % facets_per_cell});
      }
    }
    for (auto& [rule, facets] : by_rule) {
      std::sort(facets.begin(), facets.end());
      assemblers_.emplace_back(dofs, facets, part.model.rules[rule].on_facets);
    }
    view_.first = to_device(part.context(), first_);
  }

  void set_time(double time) {
    std::vector<double> values(size_);
    for (std::size_t k = 0; k < kinds_.size(); ++k) {
      for (const Condition& condition : step_[kinds_[k]]) {
        const Index side = local_side(condition);
        if (side >= 0) values[first_[side] + k] = part_.model.value(step_, condition, time);
      }
    }
    view_.values = to_device(part_.context(), values);
  }

  [[nodiscard]] const FacetValuesView& view() const { return view_; }

  template <class Routine, class Target>
  void add(const Routine& routine, Target& target) const {
    for (const auto& assembler : assemblers_) assembler.add(routine, target);
  }

 private:
  [[nodiscard]] Index local_side(const Condition& condition) const {
    const Index cell = part_.local_cells[condition.target / facets_per_cell];
    return cell < 0
               ? -1
               : cell * facets_per_cell + static_cast<Index>(condition.target % facets_per_cell);
  }

  const Part& part_;
  const Step& step_;
  std::vector<Load> kinds_;
  std::vector<Index> first_;
  Index size_ = 0;
  std::vector<FacetAssembler<Dofs<Components>, CustomQuadrature>> assemblers_;
  FacetValuesView view_;
};

}  // namespace deck
