#pragma once

// Numbers in columns of fixed width, as Fortran writes them, and long tables on several threads.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <future>
#include <string>
#include <vector>

#include "cementite/core/atomic_file.hpp"
#include "cementite/core/index.hpp"

namespace deck {

inline void put_right(std::string& out, std::string_view word, std::size_t width) {
  out.append(width - std::min(width, word.size()), ' ').append(word);
}

inline void put_left(std::string& out, std::string_view word, std::size_t width) {
  out.append(word.substr(0, width)).append(width - std::min(width, word.size()), ' ');
}

inline void put_integer(std::string& out, cementite::GlobalIndex number, std::size_t width) {
  char digits[24];
  put_right(out, {digits, std::to_chars(digits, digits + sizeof digits, number).ptr}, width);
}

/// As 1.50000E+02. The columns have room for two digits of the exponent.
inline void put_real(std::string& out, double number, int decimals, std::size_t width) {
  char digits[32];
  const double shown = std::abs(number) < 1e-99 ? 0 : number;
  char* end =
      std::to_chars(digits, digits + sizeof digits, shown, std::chars_format::scientific, decimals)
          .ptr;
  std::replace(digits + decimals, std::max(end, digits + decimals), 'e', 'E');
  put_right(out, {digits, end}, width);
}

/// As 0.1500000E+03.
inline void put_fraction(std::string& out, double number, std::size_t width) {
  std::string digits;
  put_real(digits, std::abs(number) * 10, 6, 0);
  put_right(out, (number < 0 ? "-0." : "0.") + digits.erase(1, 1), width);
}

/// Calls `put(out, row)` for each row, and writes the text in the order of the rows.
template <class Put>
void write_rows(cementite::AtomicFile& file, std::size_t n_rows, int threads, const Put& put) {
  constexpr std::size_t chunk = 8192;
  const auto format = [&](std::size_t first) {
    std::string out;
    out.reserve(std::min(chunk, n_rows) * 100);
    for (std::size_t row = first; row < std::min(first + chunk, n_rows); ++row) put(out, row);
    return out;
  };
  const auto policy = threads > 1 && n_rows > chunk ? std::launch::async : std::launch::deferred;
  std::vector<std::future<std::string>> chunks;
  for (std::size_t next = 0; next * chunk < n_rows; ++next) {
    while (chunks.size() < next + threads && chunks.size() * chunk < n_rows) {
      chunks.push_back(std::async(policy, format, chunks.size() * chunk));
    }
    file.write(chunks[next].get());
  }
}

}  // namespace deck
