#pragma once

// Runs the example programs, which lie beside this one, as a user would.

#include <cmath>
#include <nlohmann/json.hpp>
#include <regex>

#include "support/files.hpp"
#include "support/test.hpp"

namespace cementite::test {

using Json = nlohmann::json;

inline std::string program(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

class CommandTest : public testing::Test {
 protected:
  explicit CommandTest(std::string name) : name_(std::move(name)) {}

  void copy_mesh(const std::string& fixture, const std::string& copy) {
    put_file(folder.path() / copy, file_text(data_path("meshes/" + fixture)));
  }

  /// The options that read a fixture.
  std::string mesh(const std::string& fixture) {
    copy_mesh(fixture, fixture);
    return "--mesh " + fixture;
  }

  Outcome run(const std::string& arguments) {
    auto command = split(arguments, ' ');
    std::erase(command, "");
    command.insert(command.begin(), program(name_));
    Outcome outcome = run_program(command, folder.path());
    EXPECT_EQ(outcome.err.find("inalize"), std::string::npos) << outcome.err;
    // On a busy machine, even a small run may last long enough to show its phases.
    if (outcome.err.starts_with('['))
      outcome.err = std::regex_replace(outcome.err, std::regex(R"(\[[0-9.]+ s\] .*\n)"), "");
    return outcome;
  }

  Json solve(const std::string& arguments) {
    const Outcome outcome = run("--json --output none " + arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << ": " << outcome.err;
    return Json::parse(outcome.out);
  }

  /// With or without an earlier result, a failure leaves the folder as it was.
  void expect_failure(const std::string& arguments, const std::vector<std::string>& parts) {
    SCOPED_TRACE(arguments);
    const auto result = folder.path() / (name_ + ".vtu");
    for (const bool earlier : {true, false}) {
      if (earlier) put_file(result, "earlier");
      const auto before = folder.list();
      const Outcome outcome = run("--json " + arguments);
      EXPECT_TRUE(outcome.status == 1 || outcome.status == 2) << outcome.status;
      EXPECT_EQ(outcome.out, "");
      for (const auto& part : parts) {
        EXPECT_NE(outcome.err.find(part), std::string::npos) << part << " not in " << outcome.err;
      }
      EXPECT_EQ(folder.list(), before);
      EXPECT_EQ(file_text(result), earlier ? "earlier" : "");
      std::filesystem::remove(result);
    }
  }

  /// A build without PETSc refuses it by name.
  bool has_petsc() {
    const Outcome outcome = run("--cells 2 --output none --solver petsc");
    EXPECT_TRUE(outcome.status == 0 || outcome.err.find("petsc-dev") != std::string::npos)
        << outcome.err;
    return outcome.status == 0;
  }

  ScratchFolder folder;

 private:
  std::string name_;
};

inline void expect_close(const Json& report, const std::string& key, double exact,
                         double rtol = 1e-8) {
  EXPECT_NEAR(report.at(key).get<double>(), exact, rtol * std::abs(exact)) << key;
}

inline void expect_method(const Json& report, const std::string& part) {
  const std::string method = report.at("solver");
  EXPECT_NE(method.find(part), std::string::npos) << "no " << part << " in " << method;
}

inline const std::pair<std::string, int> shapes_and_dimensions[] = {
    {"line", 1},       {"triangle", 2}, {"quadrilateral", 2}, {"tetrahedron", 3},
    {"hexahedron", 3}, {"wedge", 3},    {"pyramid", 3}};

inline int highest_order(const std::string& shape) {
  return shape == "wedge" || shape == "pyramid" ? 2 : 3;
}

}  // namespace cementite::test
