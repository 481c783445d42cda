#pragma once

// Runs one of the small examples, which lie beside this program, and reads what it prints.

#include "support/files.hpp"
#include "support/reference_case.hpp"

namespace cementite::test {

inline Outcome run_example(const std::string& name, std::vector<std::string> arguments,
                           const ScratchFolder& folder) {
  const auto here = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  arguments.insert(arguments.begin(), here / name);
  return run_program(arguments, folder.path());
}

/// A run that must succeed, print only lines of `name = value`, and leave one file.
struct ExampleRun {
  explicit ExampleRun(const std::string& name, const std::vector<std::string>& arguments = {}) {
    const ScratchFolder folder;
    const Outcome outcome = run_example(name, arguments, folder);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(folder.list(), std::vector<std::string>{name + ".vtu"});
    for (const auto& line : split(outcome.out, '\n')) {
      const auto words = split(line, ' ');
      EXPECT_TRUE(words.size() == 3 && words[1] == "=" &&
                  values.emplace(words[0], std::stod(words[2])).second)
          << line;
    }
  }

  Figures values;
};

inline bool holds(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace cementite::test
