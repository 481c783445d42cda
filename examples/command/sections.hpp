#pragma once

// The body that a mesh stands for, and its materials: what a deck says, under what options say.

#include <optional>
#include <string>
#include <vector>

#include "command/depth.hpp"
#include "command/options.hpp"

namespace command {

class Sections {
 public:
  Sections(const cementite::GridBase& grid, const CommonOptions& options);

  /// Whether some cell has a depth other than 1, or is in plane stress.
  [[nodiscard]] bool has_depths() const { return depths_.has_value(); }
  [[nodiscard]] Depths depths() const { return depths_ ? Depths{depths_->view()} : Depths{}; }
  [[nodiscard]] Depth depth(cementite::Index cell) const;

  /// Whether some cell of any part is.
  [[nodiscard]] bool axisymmetric() const { return axisymmetric_; }

  /// The nodes of axisymmetric cells, and those of them that lie on the axis.
  [[nodiscard]] const std::vector<cementite::Index>& revolved_nodes() const { return revolved_; }
  [[nodiscard]] const std::vector<cementite::Index>& axis_nodes() const { return on_axis_; }

  /// The facets that have no neighbour, but for those on the axis, which lie inside the body.
  [[nodiscard]] std::vector<cementite::FacetIndex> surface() const;

  /// For the summary; empty for a solid.
  [[nodiscard]] std::string describe() const;

  /// The values that are given, and the fallback elsewhere.
  [[nodiscard]] cementite::CellData<double> load(const CellValues& values) const;

  /// The values that are given, and the deck's elsewhere. The fallback serves only where neither
  /// says anything of any cell.
  using Property = cementite::DeckSection::Property cementite::DeckSection::*;
  [[nodiscard]] cementite::CellData<double> material(const CellValues& values,
                                                     Property property) const;

 private:
  void find_axis();
  [[noreturn]] void refuse_missing(const CellValues& values, cementite::Index cell,
                                   const std::string& why) const;

  cementite::GridBase grid_;
  std::vector<Depth> by_section_;  // one for all, if the grid has no sections
  std::optional<cementite::CellData<Depth>> depths_;
  bool axisymmetric_ = false;
  std::vector<cementite::Index> revolved_;
  std::vector<cementite::Index> on_axis_;
};

}  // namespace command
