#pragma once

// The depth and the material of each cell. Options take precedence over what a deck says.

#include <cementite.hpp>
#include <optional>
#include <string>
#include <vector>

#include "command/options.hpp"

namespace command {

/// Each cell's depth, for a stock routine.
using Depths = cementite::physics::Coefficient<cementite::physics::Depth>;

class Sections {
 public:
  Sections(const cementite::GridBase& grid, const CommonOptions& options);

  struct Section {
    cementite::physics::Depth depth;
    cementite::physics::Plane plane;
  };

  [[nodiscard]] cementite::physics::Coefficient<cementite::physics::Plane> planes() const;
  [[nodiscard]] const Depths& depths() const { return depths_; }

  /// Whether the mesh has at most one section, and so one depth and one material from its deck.
  [[nodiscard]] bool uniform() const { return sections_.size() == 1; }

  /// Whether some cell of any part is axisymmetric.
  [[nodiscard]] bool axisymmetric() const { return axisymmetric_; }

  /// The nodes of axisymmetric cells, and those of them that lie on the axis.
  [[nodiscard]] const std::vector<cementite::Index>& revolved_nodes() const { return revolved_; }
  [[nodiscard]] const std::vector<cementite::Index>& axis_nodes() const { return on_axis_; }

  /// The boundary facets, but for those on the axis, which lie inside the body.
  [[nodiscard]] std::vector<cementite::FacetIndex> surface() const;

  /// The mesh's own spelling of a facet set or a node set, since a deck's names match in any letter
  /// case. A name that matches nothing is returned as it is, and an ambiguous one is refused.
  [[nodiscard]] std::string spelling(const std::string& set) const;

  /// For the summary; empty for a solid.
  [[nodiscard]] std::string describe() const;

  /// The values that are given, and the fallback elsewhere.
  [[nodiscard]] cementite::CellData<double> load(const CellValues& values) const;

  /// The values that are given, and the deck's elsewhere. The fallback serves only where neither
  /// says anything of any cell. `property` is null for one that decks do not give.
  using Property = cementite::DeckSection::Property cementite::DeckSection::*;
  [[nodiscard]] cementite::CellData<double> material(const CellValues& values,
                                                     Property property) const;

 private:
  [[nodiscard]] const Section& of_cell(cementite::Index cell) const;
  void find_axis();
  void apply_given(const CellValues& values, cementite::CellData<double>& data) const;
  [[noreturn]] void refuse_missing(const CellValues& values, cementite::Index cell,
                                   const std::string& why) const;

  cementite::GridBase grid_;
  std::vector<Section> sections_;  // one for all, if the grid has no sections
  Depths depths_;
  bool is_deck_;
  bool axisymmetric_ = false;
  std::vector<cementite::Index> revolved_;
  std::vector<cementite::Index> on_axis_;
};

}  // namespace command
