#pragma once

// Seeded damage to small text files.

#include <cstdlib>
#include <random>

#include "support/test.hpp"

namespace cementite::test {

/// `use` must take each mutant or throw an InputError that starts with "NAME:LINE: ". Some of
/// either kind must occur.
template <class Use>
void fuzz(const std::vector<std::string>& texts, const std::vector<std::string>& words,
          const std::string& name, const Use& use) {
  const char* wanted = std::getenv("CEMENTITE_FUZZ_TRIALS");
  const int trials = 5 * (wanted != nullptr ? std::stoi(wanted) : 600);
  std::mt19937 random(trials);
  int refused = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string text = texts[random() % texts.size()];
    for (auto changes = 1 + random() % 3; changes > 0; --changes) {
      const std::size_t at = random() % (text.size() + 1);
      const auto kind = random() % 4;
      const std::string put = kind == 0   ? ""
                              : kind == 1 ? std::string(1, static_cast<char>(random()))
                              : kind == 2 ? words[random() % words.size()]
                                          : text.substr(random() % (text.size() + 1), 20);
      text.replace(at, random() % 3, put);
    }
    try {
      use(text);
    } catch (const InputError& error) {
      const std::string message = error.what();
      ASSERT_TRUE(message.starts_with(name + ':') && std::stoi(message.substr(name.size() + 1)) > 0)
          << message << '\n'
          << text;
      ++refused;
    }
  }
  EXPECT_TRUE(refused > trials / 4 && refused < trials - trials / 100) << refused;
}

}  // namespace cementite::test
