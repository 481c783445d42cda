#pragma once

// What a mesh file leaves open. This header needs no Kokkos.

#include <cstdint>
#include <string>
#include <vector>

namespace cementite {

struct ReadOptions {
  /// What becomes of bodies that touch with separate nodes, or overlap.
  enum class Bodies : std::uint8_t {
    refuse,
    join,   ///< their coincident nodes are merged
    merge,  ///< all coincident nodes are, which also closes the cracks and seams within a body
    apart,  ///< they stay as the file has them
  };

  /// What is to be computed. A deck is refused if it has something that would change the answer.
  enum class Analysis : std::uint8_t {
    any,  ///< with routines of one's own, so only what joins or adds to the cells is refused
    steady_heat,
    transient_heat,
    statics,
    vibration,
  };

  Bodies bodies = Bodies::refuse;
  Analysis analysis = Analysis::any;

  /// Keywords, element types and faults to pass over, by the names that the refusals give.
  std::vector<std::string> ignore = {};

  /// Only letters and digits count, in either case.
  [[nodiscard]] bool ignores(const std::string& name) const;
};

namespace detail {

/// For messages: how a driver and a command are told to ignore these.
std::string how_to_ignore(const std::vector<std::string>& names);

}  // namespace detail
}  // namespace cementite
