// Parses a solve's options, sets them in PETSc's global database, and tracks which have been read.

#include "cementite/fem/solvers/petsc/solve_options.hpp"

#include <algorithm>

#include "cementite/core/error.hpp"

namespace cementite::detail::petsc {
namespace {

using Option = SolveOptions::Option;

// The value of an option in the global database, which is empty for a flag.
std::optional<std::string> find(const std::string& name) {
  const char* value = nullptr;
  PetscBool found = PETSC_FALSE;
  CEMENTITE_PETSC(PetscOptionsFindPair, nullptr, nullptr, name.c_str(), &value, &found);
  if (!found) return std::nullopt;
  return value != nullptr ? value : "";
}

// The options of `database` that have not been read. Null stands for the global database.
std::vector<Option> unread_in(PetscOptions database) {
  PetscInt count = 0;
  char** names = nullptr;
  char** values = nullptr;
  CEMENTITE_PETSC(PetscOptionsLeftGet, database, &count, &names, &values);
  std::vector<Option> options(count);
  for (PetscInt k = 0; k < count; ++k) {
    options[k] = {text("-", names[k]), values[k] != nullptr ? values[k] : ""};
  }
  CEMENTITE_PETSC(PetscOptionsLeftRestore, database, &count, &names, &values);
  return options;
}

// Throws for a word that is neither an option's name nor its value, which PETSc would silently
// ignore.
void refuse_stray_words(const std::vector<std::string>& words) {
  bool after_name = false;
  for (const std::string& word : words) {
    PetscBool is_name = PETSC_FALSE;
    CEMENTITE_PETSC(PetscOptionsValidKey, word.c_str(), &is_name);
    if (is_name ? word.find_first_of(" =") != std::string::npos : !after_name) {
      throw InputError(text("'", word, "' is neither an option of PETSc nor the value of one; ",
                            "give a name and its value as two words, as in -pc_type hypre"));
    }
    after_name = is_name;
  }
}

// Parses the words into a temporary database. PETSc does the parsing, so that -options_file and
// -prefix_push keep their usual meaning.
std::vector<Option> parse(std::vector<std::string> words) {
  refuse_stray_words(words);
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t k = 0; k < words.size(); ++k) arguments[k] = words[k].data();
  Owned<PetscOptions> database(CEMENTITE_PETSC_ADDRESS(PetscOptionsDestroy));
  CEMENTITE_PETSC(PetscOptionsCreate, database.out());
  // Every rank reads options files by itself. By default one rank reads for all, and the others
  // would wait forever if that rank failed.
  for (int first = 0, k = 0, count = static_cast<int>(words.size()); k <= count; ++k) {
    const bool yaml = k + 1 < count && words[k] == "-options_file_yaml";
    if (k < count && !yaml && !(k + 1 < count && words[k] == "-options_file")) continue;
    CEMENTITE_PETSC(PetscOptionsInsertArgs, database, k - first, &arguments[first]);
    if (k == count) break;
    const char* file = arguments[++k];
    if (yaml) {
      CEMENTITE_PETSC(PetscOptionsInsertFileYAML, MPI_COMM_SELF, database, file, PETSC_TRUE);
    } else {
      CEMENTITE_PETSC(PetscOptionsInsertFile, MPI_COMM_SELF, database, file, PETSC_TRUE);
    }
    first = k + 1;
  }
  std::vector<Option> options = unread_in(database);
  PetscBool help = PETSC_FALSE;  // PETSc never lists -help as unread
  CEMENTITE_PETSC(PetscOptionsHasHelp, database, &help);
  if (help) options.push_back({"-help", ""});
  return options;
}

const char* value_or_null(const std::string& value) {
  return value.empty() ? nullptr : value.c_str();
}

}  // namespace

SolveOptions::SolveOptions()
    : set_value_(CEMENTITE_PETSC_ADDRESS(PetscOptionsSetValue)),
      clear_value_(CEMENTITE_PETSC_ADDRESS(PetscOptionsClearValue)) {}

SolveOptions::~SolveOptions() {
  for (; !changes_.empty(); changes_.pop_back()) {
    const auto& [name, old_value] = changes_.back();
    (void)clear_value_(nullptr, name.c_str());
    if (old_value) (void)set_value_(nullptr, name.c_str(), value_or_null(*old_value));
  }
}

void SolveOptions::add(const std::vector<std::string>& words) {
  for (const Option& option : parse(words)) {
    set(option);
    added_.push_back(option.name);
  }
}

void SolveOptions::add_default(const std::string& name, const std::string& value) {
  if (!added(name) && !has(name)) set({name, value});
}

bool SolveOptions::added(const std::string& name) const {
  return std::ranges::find(added_, name) != added_.end();
}

bool SolveOptions::has(const std::string& name) { return find(name).has_value(); }

std::string SolveOptions::unread(const Communicator& ranks) const {
  const std::vector<Option> left = unread_in(nullptr);
  std::string names;
  for (const std::string& name : added_) {
    const bool read = std::ranges::find(left, name, &Option::name) == left.end();
    if (ranks.max(read ? 1 : 0) == 0) names += (names.empty() ? "" : " ") + name;
  }
  return names;
}

void SolveOptions::set(const Option& option) {
  changes_.push_back({option.name, find(option.name)});
  // Clear the option first, since overwriting it would keep its mark of having been read.
  check(clear_value_(nullptr, option.name.c_str()), "PetscOptionsClearValue");
  check(set_value_(nullptr, option.name.c_str(), value_or_null(option.value)),
        "PetscOptionsSetValue");
}

}  // namespace cementite::detail::petsc
