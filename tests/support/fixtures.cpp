#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "support/test.hpp"

namespace cementite::test {

std::filesystem::path data_path(const std::string& name) {
  const char* moved = std::getenv("CEMENTITE_TEST_DATA");
  return std::filesystem::path(moved != nullptr ? moved : CEMENTITE_TEST_DATA) / name;
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream in(text);
  for (std::string part; std::getline(in, part, separator);) parts.push_back(part);
  return parts;
}

std::vector<std::vector<std::string>> read_table(const std::string& name) {
  std::ifstream in(data_path(name));
  std::string line;
  if (!std::getline(in, line)) throw std::runtime_error("cannot read the fixture " + name);
  std::vector<std::vector<std::string>> rows;
  while (std::getline(in, line)) rows.push_back(split(line, '\t'));
  return rows;
}

void expect_reference(const std::string& case_name, const std::string& quantity, double value) {
  static const auto rows = read_table("ferrite/reference-values.tsv");
  for (const auto& row : rows) {
    if (row[0] != case_name || row[1] != quantity) continue;
    const double expected = std::stod(row[2]);
    EXPECT_NEAR(value, expected, std::stod(row[3]) * std::abs(expected))
        << case_name << ": " << quantity;
    return;
  }
  ADD_FAILURE() << "no reference value for " << case_name << ": " << quantity;
}

}  // namespace cementite::test
