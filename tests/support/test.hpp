#pragma once

// What all tests share: the context, the fixtures, and a check of error messages.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "cementite/core/error.hpp"

namespace cementite {
class Context;
}

namespace cementite::test {

const Context& context();

/// A file under tests/data, or under $CEMENTITE_TEST_DATA where the tests were moved.
std::filesystem::path data_path(const std::string& name);

std::vector<std::string> split(const std::string& text, char separator);

/// The rows of a tab-separated fixture, without its header.
std::vector<std::vector<std::string>> read_table(const std::string& name);

/// Compares with a row of ferrite/reference-values.tsv, within that row's tolerance.
void expect_reference(const std::string& case_name, const std::string& quantity, double value);

/// Expects `action` to throw an E whose message holds every one of `parts`.
template <class E = Error, class Action>
void expect_error(const Action& action, const std::vector<std::string>& parts) {
  try {
    action();
    ADD_FAILURE() << "nothing was thrown";
  } catch (const E& error) {
    const std::string message = error.what();
    for (const auto& part : parts) {
      EXPECT_NE(message.find(part), std::string::npos) << "no '" << part << "' in: " << message;
    }
  }
}

}  // namespace cementite::test
