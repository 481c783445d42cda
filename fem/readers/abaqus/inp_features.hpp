#pragma once

// What a deck can hold that a mesh with isotropic materials cannot, and which answers it changes.

#include <string>
#include <vector>

#include "cementite/fem/readers/abaqus/inp_lines.hpp"
#include "cementite/fem/readers/read_options.hpp"

namespace cementite::detail {

/// A set of analyses, with a bit for each.
struct Analyses {
  static constexpr unsigned bit(ReadOptions::Analysis one) { return 1U << static_cast<int>(one); }

  static constexpr unsigned any = 1, steady_heat = 2, transient_heat = 4, statics = 8,
                            vibration = 16;
  static constexpr unsigned heat = steady_heat | transient_heat;
  static constexpr unsigned mechanics = statics | vibration;
};

static_assert(Analyses::bit(ReadOptions::Analysis::vibration) == Analyses::vibration);

struct InpFeature {
  std::string name;  ///< by which to ignore it
  std::string what;  ///< in a message
  InpPlace place;
  unsigned changes = 0;  ///< Analyses
};

/// Appends the feature that a keyword is, if it is one. It may read the keyword's data.
void add_feature(InpLines& lines, const InpKeyword& keyword, std::vector<InpFeature>& features);

/// For elements of a type that gives no cell, such as springs. `type` is as written.
InpFeature feature_of_elements(const std::string& type, InpPlace place);

/// Throws, with all their names, if some would change the analysis and are not to be ignored.
void refuse_features(const std::vector<InpFeature>& features, const InpLines& lines,
                     const ReadOptions& options);

}  // namespace cementite::detail
