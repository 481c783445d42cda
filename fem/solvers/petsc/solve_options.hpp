#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/solvers/petsc/library.hpp"

namespace cementite::detail::petsc {

/// Lays one solve's options over PETSc's global ones, and takes them off again when it goes. Inner
/// solvers that PETSc makes for itself read no other database.
class SolveOptions {
 public:
  SolveOptions();
  SolveOptions(const SolveOptions&) = delete;
  SolveOptions& operator=(const SolveOptions&) = delete;
  ~SolveOptions();

  /// As on a command line, a word each. All ranks give the same.
  void add(const std::vector<std::string>& words);

  /// Sets an option that neither `add` nor the global database has. PETSc need not read it.
  void add_default(const std::string& name, const std::string& value);

  /// Whether `add` gave it. Names start with their dash.
  [[nodiscard]] bool added(const std::string& name) const;

  /// Whether it is set at all. That counts as reading it.
  [[nodiscard]] static bool has(const std::string& name);

  /// Those of `add` that PETSc has read on no rank, with spaces between.
  [[nodiscard]] std::string unread(const Communicator& ranks) const;

  struct Option {
    std::string name;
    std::string value;  ///< empty for a flag
  };

 private:
  struct Change {
    std::string name;
    std::optional<std::string> old_value;
  };

  void set(const Option& option);

  std::vector<std::string> added_;
  std::vector<Change> changes_;
  decltype(&PetscOptionsSetValue) set_value_;  // found early, so that the destructor cannot throw
  decltype(&PetscOptionsClearValue) clear_value_;
};

}  // namespace cementite::detail::petsc
