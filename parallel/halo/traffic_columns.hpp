#pragma once

// The columns of a traffic file, on which its writer and the fabric test's reader agree.

#include <array>
#include <string_view>

namespace cementite::detail::traffic_columns {

// The columns, in their default order.
enum Column {
  id,
  test,
  source,
  destination,
  iterations,
  source_memory,
  destination_memory,
  direction,
  method,
  size,
  comment,
  result
};

inline constexpr std::array titles = {"id",
                                      "test",
                                      "source rank",
                                      "destination rank",
                                      "iterations",
                                      "source memory",
                                      "destination memory",
                                      "direction",
                                      "method",
                                      "size",
                                      "comment",
                                      "result (GB/s or ns)"};
inline constexpr std::array memories = {"device", "egm", "multicast"};

inline bool looks_like_formula(std::string_view words) {
  const std::size_t first = words.find_first_not_of("' \t\r\n");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(words[first]) != std::string_view::npos;
}

}  // namespace cementite::detail::traffic_columns
