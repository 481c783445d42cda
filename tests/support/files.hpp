#pragma once

// For tests of output: a scratch folder, other programs, and the VTK library's view of a file.

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cementite::test {

/// An empty folder that is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// The names of all entries, hidden ones too, sorted.
  [[nodiscard]] std::vector<std::string> list() const;

 private:
  std::filesystem::path path_;
};

std::string file_text(const std::filesystem::path& path);
void put_file(const std::filesystem::path& path, const std::string& text);

struct Outcome {
  int status = 0;  ///< 128 or more after a signal, and 127 if there is no such program
  std::string out;
  std::string err;
};

Outcome run_program(const std::vector<std::string>& command, const std::filesystem::path& folder);

/// The rows that data/read_vtu.py prints, by name.
using VtkRows = std::map<std::string, std::vector<double>>;

/// Nothing where VTK is not installed.
std::optional<VtkRows> read_with_vtk(const std::filesystem::path& path);

/// The rows of each file, and of each step of a .pvd, from one run of Python.
std::optional<std::vector<VtkRows>> read_all_with_vtk(const std::vector<std::string>& paths);

}  // namespace cementite::test
