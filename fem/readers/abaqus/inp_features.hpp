#pragma once

// Unsupported features of a deck, such as contact pairs and springs, which a mesh with isotropic
// materials cannot represent. A deck is refused only if a feature affects the requested analysis.

#include <string>
#include <vector>

#include "cementite/fem/readers/abaqus/inp_lines.hpp"
#include "cementite/fem/readers/read_options.hpp"

namespace cementite::detail {

/// Bit masks for sets of ReadOptions::Analysis.
struct Analyses {
  static constexpr unsigned bit(ReadOptions::Analysis one) { return 1U << static_cast<int>(one); }

  static constexpr unsigned any = 1, steady_heat = 2, transient_heat = 4, statics = 8,
                            vibration = 16;
  static constexpr unsigned heat = steady_heat | transient_heat;
  static constexpr unsigned mechanics = statics | vibration;
};

static_assert(Analyses::bit(ReadOptions::Analysis::vibration) == Analyses::vibration);

struct InpFeature {
  std::string name;  ///< its name in ReadOptions::ignore
  std::string what;  ///< its description in an error message
  InpLocation location;
  unsigned affects = 0;  ///< the Analyses whose results it would change
};

/// Appends a feature if `keyword` is an unsupported one. This may consume its data lines.
void add_feature(InpLines& lines, const InpKeyword& keyword, std::vector<InpFeature>& features);

/// The feature for elements that give no cells, such as springs. `type` is spelled as in the deck.
InpFeature feature_of_elements(const std::string& type, InpLocation location);

/// Throws an InputError that lists all features which affect `options.analysis` and are not
/// ignored.
void refuse_features(const std::vector<InpFeature>& features, const InpLines& lines,
                     const ReadOptions& options);

}  // namespace cementite::detail
