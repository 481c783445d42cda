#pragma once

// Options that settle what a mesh file leaves ambiguous. This header needs no Kokkos.

#include <cstdint>
#include <string>
#include <vector>

namespace cementite {

struct ReadOptions {
  /// What to do with bodies that overlap, or that touch without sharing nodes.
  enum class Bodies : std::uint8_t {
    refuse,  ///< throw an InputError
    join,    ///< merge the bodies' coincident nodes, or tie them if their meshes do not match
    merge,   ///< merge all coincident nodes, which also closes cracks and seams within a body
    apart,   ///< keep the bodies separate, as the file has them
  };

  /// The analysis that the mesh is read for. A deck is refused if it has an unsupported feature
  /// that would change the result of that analysis.
  enum class Analysis : std::uint8_t {
    any,  ///< for your own routines: refuses only what couples cells or adds elements to them
    steady_heat,
    transient_heat,
    statics,
    vibration,
  };

  Bodies bodies = Bodies::refuse;
  Analysis analysis = Analysis::any;

  /// Keywords, element types and faults to accept anyway, by the names that the error messages
  /// give.
  std::vector<std::string> ignore = {};

  /// Whether `ignore` lists `name`. Only letters and digits are compared, regardless of case.
  [[nodiscard]] bool ignores(const std::string& name) const;
};

namespace detail {

/// The end of an error message, which says how to ignore `names` in a command and in a driver.
std::string how_to_ignore(const std::vector<std::string>& names);

}  // namespace detail
}  // namespace cementite
