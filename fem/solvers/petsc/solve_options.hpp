#pragma once

// The PETSc options of a single solve.

#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/solvers/petsc/library.hpp"

namespace cementite::detail::petsc {

/// Sets one solve's options in PETSc's global options database, and restores the old values on
/// destruction. A private database would not do, since the inner solvers that PETSc creates read
/// only the global one.
class SolveOptions {
 public:
  SolveOptions();
  SolveOptions(const SolveOptions&) = delete;
  SolveOptions& operator=(const SolveOptions&) = delete;
  ~SolveOptions();

  /// Sets options that are given as the words of a command line. All ranks must pass the same
  /// words. Throws an InputError for a word that is neither an option's name nor its value.
  void add(const std::vector<std::string>& words);

  /// Sets an option unless `add` or the global database has set it. It is not reported if unread.
  void add_default(const std::string& name, const std::string& value);

  /// Whether `add` set the option. Names include the leading dash.
  [[nodiscard]] bool added(const std::string& name) const;

  /// Whether the option is set in the global database. Asking marks the option as read.
  [[nodiscard]] static bool has(const std::string& name);

  /// The names of the options from `add` that PETSc has read on no rank, separated by spaces.
  /// Collective.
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
  // These are looked up in the constructor, so that the destructor cannot throw.
  decltype(&PetscOptionsSetValue) set_value_;
  decltype(&PetscOptionsClearValue) clear_value_;
};

}  // namespace cementite::detail::petsc
