#include "support/files.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "support/test.hpp"

namespace cementite::test {
namespace {

std::string shell_word(const std::string& word) {
  std::string result = "'";
  for (const char c : word) result += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return result + "' ";
}

}  // namespace

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "cementite test XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> ScratchFolder::list() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string file_text(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void put_file(const std::filesystem::path& path, const std::string& text) {
  std::ofstream(path, std::ios::binary) << text;
}

Outcome run_program(const std::vector<std::string>& command, const std::filesystem::path& folder) {
  const ScratchFolder streams;
  std::string line = "cd " + shell_word(folder) + "&& ";
  for (const auto& word : command) line += shell_word(word);
  line.append(">").append(shell_word(streams.path() / "out"));
  line.append("2>").append(shell_word(streams.path() / "err"));
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          file_text(streams.path() / "out"), file_text(streams.path() / "err")};
}

std::optional<std::vector<VtkRows>> read_all_with_vtk(const std::vector<std::string>& paths) {
  // Debian's VTK is too old for VTKHDF, and scripts/test installs the current one in the build.
  const bool hdf =
      std::ranges::any_of(paths, [](const std::string& path) { return path.ends_with(".vtkhdf"); });
  const auto build = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  std::vector<std::string> command = {hdf ? build / "readers/bin/python" : "/usr/bin/python3",
                                      data_path("read_vtu.py")};
  command.insert(command.end(), paths.begin(), paths.end());
  const Outcome outcome = run_program(command, ".");
  if (outcome.status == 77 || outcome.status == 127) return std::nullopt;
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  std::vector<VtkRows> files;
  for (const auto& line : split(outcome.out, '\n')) {
    const std::size_t tab = line.find('\t');
    const std::string name = line.substr(0, tab);
    EXPECT_NE(name, "complaints") << outcome.err;
    if (name == "file") files.emplace_back();
    auto& numbers = files.back()[name];
    for (const auto& word : split(line.substr(tab + 1), ' ')) numbers.push_back(std::stod(word));
  }
  return files;
}

std::optional<VtkRows> read_with_vtk(const std::filesystem::path& path) {
  const auto files = read_all_with_vtk({path});
  return files ? std::optional(files->at(0)) : std::nullopt;
}

}  // namespace cementite::test
