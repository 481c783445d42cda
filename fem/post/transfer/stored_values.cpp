// Transfers cell data and point data, whose type is known only by its size and its scalars.

#include "cementite/fem/post/detail/point_fit.hpp"
#include "cementite/fem/post/transfer.hpp"
#include "cementite/fem/post/transfer/cell_links.hpp"

namespace cementite::detail {
namespace {

// Calls `run(Unit{}, width)`, where a value is `width` units: its scalars, or words to copy.
template <class Run>
void in_units(ValueType type, const Run& run) {
  const auto run_with = [&](auto unit) { run(unit, static_cast<int>(type.bytes / sizeof unit)); };
  if (type.scalars == ValueType::doubles) return run_with(double{});
  if (type.scalars == ValueType::floats) return run_with(float{});
  if (type.bytes % sizeof(std::uint32_t) == 0) return run_with(std::uint32_t{});
  run_with(std::uint8_t{});
}

// The mean of a merged cell's children by volume. Equal values give that value exactly.
template <class Value>
CEMENTITE_INLINE double mean_of_children(const CellLinksView& links, const double* shares,
                                         Index cell, const Value& value_of_source) {
  const double first = value_of_source(links.link(links.first(cell)).source);
  double change = 0;
  for (Index k = links.first(cell) + 1; k < links.first(cell + 1); ++k) {
    const double value = value_of_source(links.link(k).source);
    if (value != first) change += shares[k] * (value - first);
  }
  return first + change;
}

// A thread for each unit of each new cell.
template <class Unit>
struct TransferCells {
  CellLinksView links;
  SourceRows<Unit> old;
  const double* shares;
  Unit* values;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const auto cell = static_cast<Index>(k / old.width);
    const auto unit = [&](Index source) { return old[source][k % old.width]; };
    values[k] = std::is_floating_point_v<Unit> && links.is_merged(cell)
                    ? static_cast<Unit>(mean_of_children(links, shares, cell, unit))
                    : unit(links.link(links.first(cell)).source);
  }
};

// The quadrature points in one kind of cell, and their fit.
struct KindPoints {
  int size = 0;
  const Vec<3>* points = nullptr;
  bool in_both = false;  // whether the old and the new data have these points in this shape
  int n_monomials = 0;
  const Monomial* monomials = nullptr;
  const double* coefficients = nullptr;
};

class PointTables {
 public:
  PointTables(const PointLayout& layout, const PointLayout& other, bool with_fits) {
    const ExecutionSpace& space = layout.grid.context().space();
    const char* label = "Cementite::transfer::points";
    std::vector<KindPoints> kinds;
    for (const CellKind kind : layout.grid.kinds()) {
      KindPoints& own = kinds.emplace_back();
      if (!layout.rule.contains(kind.shape)) continue;
      const std::vector<QuadraturePoint>& rule = layout.rule.at(kind.shape);
      std::vector<Vec<3>> points;
      points.reserve(rule.size());
      for (const auto& [x, weight] : rule) points.push_back({x[0], x[1], x[2]});
      own.size = static_cast<int>(rule.size());
      own.points = points_.emplace_back(to_device(space, label, points)).data();
      own.in_both = other.rule.contains(kind.shape) && other.rule.at(kind.shape) == rule;
      if (!with_fits) continue;
      const PointFit fit = fit_to_points(kind.shape, rule);
      own.n_monomials = static_cast<int>(fit.monomials.size());
      own.monomials = monomials_.emplace_back(to_device(space, label, fit.monomials)).data();
      own.coefficients = numbers_.emplace_back(to_device(space, label, fit.coefficients)).data();
    }
    kinds_ = to_device(space, label, kinds);
  }

  [[nodiscard]] const KindPoints* kinds() const { return kinds_.data(); }

 private:
  std::vector<DeviceArray<Vec<3>>> points_;
  std::vector<DeviceArray<Monomial>> monomials_;
  std::vector<DeviceArray<double>> numbers_;
  DeviceArray<KindPoints> kinds_;
};

// A thread for each new point. Points whose sources have no data keep the values that they have.
template <class Unit>
struct TransferPoints {
  CellLinksView links;
  SourceRows<Unit> old;
  const KindPoints* old_kinds;
  const KindPoints* new_kinds;
  const double* shares;
  int stride;  // the points of a new cell
  int width;   // the units of a value
  Unit* values;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const auto cell = static_cast<Index>(k / stride);
    const auto q = static_cast<int>(k % stride);
    const KindPoints& own = new_kinds[links.grid.kind_number(cell)];
    if (q >= own.size) return;
    for (Index l = links.first(cell); l < links.first(cell + 1); ++l) {
      if (points_of(links.link(l).source).size == 0) return;
    }
    const CellLink link = links.link(links.first(cell));
    Unit* to = values + k * width;
    if (!links.is_merged(cell) && link.descent == 0 && own.in_both) {
      for (int c = 0; c < width; ++c) to[c] = old[link.source][q * width + c];
    } else if constexpr (std::is_floating_point_v<Unit>) {
      for (int c = 0; c < width; ++c) to[c] = static_cast<Unit>(fitted(cell, own, q, c));
    } else {
      const Unit* from = nearest(cell, own.points[q]);
      for (int c = 0; c < width; ++c) to[c] = from[c];
    }
  }

  [[nodiscard]] CEMENTITE_INLINE const KindPoints& points_of(Index source) const {
    return old_kinds[links.kind(source)];
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double fitted(Index cell, const KindPoints& own, int q,
                                                     int c) const {
    if (links.is_merged(cell) && own.size == 1) {
      return mean_of_children(links, shares, cell, [&](Index source) {
        const ShapeFrame& frame = links.old_frame(source);
        return fit_at(source, frame.point([&](int) { return 1.0 / frame.n_vertices; }), c);
      });
    }
    double mean = 0;
    int count = 0;
    links.for_each_source(cell, own.points[q], [&](Index source, const Vec<3>& y) {
      mean += (fit_at(source, y, c) - mean) / ++count;
    });
    return mean;
  }

  // Fitting the differences from the first point keeps a constant exactly.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double fit_at(Index source, const Vec<3>& y, int c) const {
    const KindPoints& rule = points_of(source);
    const Unit* from = old[source] + c;
    const double first = from[0];
    double change = 0;
    for (int m = 0; m < rule.n_monomials; ++m) {
      double factor = 0;
      for (int q = 1; q < rule.size; ++q)
        factor += rule.coefficients[m * rule.size + q] * (from[GlobalIndex{q} * width] - first);
      change += factor * monomial_at(rule.monomials[m], y);
    }
    return first + change;
  }

  // Distances are measured in the reference shape of the larger cell.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION const Unit* nearest(Index cell, const Vec<3>& x) const {
    const Unit* best = nullptr;
    double least = 0;
    for (Index k = links.first(cell); k < links.first(cell + 1); ++k) {
      const Index source = links.link(k).source;
      const AffineMap down = links.to_source(cell, links.link(k)), up = down.inverse();
      const KindPoints& rule = points_of(source);
      for (int q = 0; q < rule.size; ++q) {
        const double distance =
            norm(links.is_merged(cell) ? up(rule.points[q]) - x : rule.points[q] - down(x));
        if (best != nullptr && distance > least - 1e-12) continue;  // a tie goes to the first
        best = old[source] + GlobalIndex{q} * width;
        least = distance;
      }
    }
    return best;
  }
};

}  // namespace

void transfer_cell_values(ValueType type, const GridBase& old_grid, const void* old_values,
                          const GridBase& new_grid, void* new_values) {
  CellLinks links(old_grid, new_grid, "cell data");
  const double* shares = type.scalars != ValueType::opaque ? links.volume_shares() : nullptr;
  in_units(type, [&]<class Unit>(Unit, int width) {
    const auto old = links.fetch(static_cast<const Unit*>(old_values), width);
    for_each(links.space(), "Cementite::transfer::cell_data", new_grid.n_cells() * old.width,
             TransferCells<Unit>{links.view(), old, shares, static_cast<Unit*>(new_values)});
  });
  links.space().fence();  // the kernel reads the tables
}

void transfer_point_values(ValueType type, const PointLayout& old_layout, const void* old_values,
                           const PointLayout& new_layout, void* new_values) {
  for (const PointLayout* layout : {&old_layout, &new_layout}) {
    layout->require_cells("be transferred; compute them anew from the transferred solution");
  }
  CellLinks links(old_layout.grid, new_layout.grid, "point data");
  if (old_layout.stride == 0) return;
  const bool numbers = type.scalars != ValueType::opaque;
  const PointTables old_points(old_layout, new_layout, numbers);
  const PointTables new_points(new_layout, old_layout, false);
  const double* shares = numbers ? links.volume_shares() : nullptr;
  in_units(type, [&]<class Unit>(Unit, int width) {
    const auto old =
        links.fetch(static_cast<const Unit*>(old_values), GlobalIndex{old_layout.stride} * width);
    for_each(links.space(), "Cementite::transfer::point_data",
             GlobalIndex{new_layout.n_rows()} * new_layout.stride,
             TransferPoints<Unit>{links.view(), old, old_points.kinds(), new_points.kinds(), shares,
                                  new_layout.stride, width, static_cast<Unit*>(new_values)});
  });
  links.space().fence();  // the kernel reads the tables
}

}  // namespace cementite::detail
