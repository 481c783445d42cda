// Copies the bases of a grid's kinds of cell to the device.

#include "cementite/fem/grid/detail/device_basis.hpp"

#include "cementite/core/error.hpp"

namespace cementite::detail {

DeviceBases::DeviceBases(const GridBase& grid) {
  std::vector<const Basis*> bases;
  for (const CellKind kind : grid.kinds()) bases.push_back(&Basis::of(kind));
  upload(grid, bases);
}

DeviceBases::DeviceBases(const GridBase& grid, Family family, int order) {
  std::vector<const Basis*> bases;
  for (const CellKind kind : grid.kinds()) {
    const bool exists = order <= Basis::max_order(kind.shape, family);
    bases.push_back(exists ? &Basis::of(kind.shape, family, order) : nullptr);
  }
  upload(grid, bases);
}

void DeviceBases::upload(const GridBase& grid, const std::vector<const Basis*>& bases) {
  const auto& space = grid.context().space();
  const auto keep = [&](const std::vector<double>& values) {
    return numbers_.emplace_back(to_device(space, "Cementite::DeviceBases::numbers", values))
        .data();
  };
  std::vector<BasisView> views(bases.size());
  for (std::size_t k = 0; k < bases.size(); ++k) {
    if (bases[k] == nullptr) continue;
    const Basis& basis = *bases[k];
    if (basis.size() > BasisView::max_size) {
      throw Error(text("probes take elements of up to ", int{BasisView::max_size}, " nodes"));
    }
    const Shape shape = grid.kinds()[k].shape;
    const ReferenceShape reference = reference_shape(shape);
    std::vector<double> points, weights;
    for (const BasisNode& node : basis.nodes()) {
      points.insert(points.end(), node.point.begin(), node.point.end());
      for (int v = 0; v < reference.n_vertices; ++v) {
        weights.push_back(1.0 * node.weights[v] / BasisNode::total_weight);
      }
    }
    monomials_.push_back(to_device(space, "Cementite::DeviceBases::monomials", basis.monomials()));
    views[k] = {shape,
                reference.dim,
                reference.n_vertices,
                basis.size(),
                static_cast<int>(basis.monomials().size()),
                monomials_.back().data(),
                keep(basis.coefficients()),
                keep(points),
                keep(weights)};
  }
  views_ = to_device(space, "Cementite::DeviceBases::views", views);
}

}  // namespace cementite::detail
