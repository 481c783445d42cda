// What holds for every format: the table of meshes, other spellings, and damaged files.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <locale>
#include <random>
#include <set>

#include "cementite/fem/grid/checks/mesh_checks.hpp"
#include "io/mesh_files.hpp"

namespace cementite::test {
namespace {

class MeshFiles : public MeshFileTest {};

/// `set` is "kind|name|count|measure".
void expect_set(const MeshData& mesh, const std::string& set) {
  SCOPED_TRACE(set);
  const auto parts = split(set.substr(set.find_first_not_of(' ')), '|');
  const std::string& name = parts[1];
  const bool cells = parts[0] == "cells";
  EXPECT_EQ(parts[0] == "nodes" ? mesh.node_sets.at(name).size()
            : cells             ? mesh.cell_sets.at(name).size()
                                : mesh.facet_sets.at(name).size(),
            std::stoul(parts[2]));
  if (parts[0] == "nodes") return;
  const Moments found = cells ? measure_cells(mesh, mesh.cell_sets.at(name))
                              : measure_facets(mesh, mesh.facet_sets.at(name));
  EXPECT_NEAR(found.measure / std::stod(parts[3]), 1, 1e-9);
}

std::map<std::string, int> count_kinds(const MeshData& mesh) {
  constexpr const char* names[] = {"line", "tri", "quad", "tet", "hex", "wedge", "pyramid"};
  std::map<std::string, int> counts;
  for (Index cell = 0; cell < mesh.n_cells(); ++cell) {
    const CellKind kind = mesh.kind(cell);
    ++counts[names[static_cast<int>(kind.shape)] + std::to_string(n_nodes(kind))];
  }
  return counts;
}

void expect_row(const std::filesystem::path& path, const std::vector<std::string>& row) {
  SCOPED_TRACE(path);
  if (row[4].starts_with("tri10")) {
    return expect_error<InputError>([&] { read_mesh(path); }, {"third-order"});
  }
  const MeshData mesh = read_mesh(path, {.bodies = ReadOptions::Bodies::apart});
  detail::check_mesh(mesh);
  EXPECT_EQ(mesh.dimension(), std::stoi(row[1]));
  EXPECT_EQ(mesh.n_nodes(), std::stoi(row[2]));
  EXPECT_EQ(std::set(mesh.cells.begin(), mesh.cells.end()).size(), std::stoul(row[3]));
  std::map<std::string, int> kinds;
  for (const auto& kind : split(row[4], ' '))
    kinds[split(kind, ':')[0]] = std::stoi(split(kind, ':')[1]);
  EXPECT_EQ(count_kinds(mesh), kinds);
  const Moments whole = measure_mesh(mesh);
  EXPECT_NEAR(whole.measure / std::stod(row[5]), 1, 1e-9);
  const auto centroid = split(row[6], ' ');
  for (int d = 0; d < mesh.dimension(); ++d) {
    const double expected = std::stod(centroid[d]);
    EXPECT_NEAR(whole.centroid[d], expected, 1e-9 * std::max(1.0, std::abs(expected)));
  }
  const auto sets = split(row[8] == "-" ? "" : row[8], ';');
  EXPECT_EQ(mesh.cell_sets.size() + mesh.facet_sets.size() + mesh.node_sets.size(), sets.size());
  for (const auto& set : sets) expect_set(mesh, set);
}

void expect_table(const std::filesystem::path& folder, bool vtk_files) {
  int checked = 0;
  for (const auto& row : read_table(std::filesystem::absolute(folder / "expected.tsv"))) {
    if (row[0].ends_with(".vtu") != vtk_files) continue;
    expect_row(folder / row[0], row);
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

TEST_F(MeshFiles, HaveTheCountsMeasuresAndSetsOfTheTable) { expect_table(mesh_path(""), false); }

TEST_F(MeshFiles, OfOtherProjectsMatchTheirTable) {
  const char* corpus = std::getenv("CEMENTITE_MESH_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "set CEMENTITE_MESH_CORPUS to a folder with expected.tsv";
  expect_table(corpus, false);
  if (can_read_vtk()) expect_table(corpus, true);
}

TEST_F(MeshFiles, OfVtkHaveTheCountsAndMeasuresOfTheTable) {
  if (!can_read_vtk()) GTEST_SKIP() << "this build lacks the VTK library";
  expect_table(mesh_path(""), true);
}

std::string everywhere(const std::string& text, const std::string& from, const std::string& to) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = text.find(from, done)) != std::string::npos;
       done = at + from.size()) {
    result.append(text, done, at - done).append(to);
  }
  return result.append(text, done);
}

const char* const text_files[] = {"overlap-v22.msh", "hybrid-o1-v41.msh",  "heat-sink.msh",
                                  "assembly.inp",    "flat-quadratic.inp", "rod-c3d10-gmsh.inp"};

TEST_F(MeshFiles, ReadTheSameHoweverAnEditorSavedThem) {
  for (const std::string name : text_files) {
    SCOPED_TRACE(name);
    const std::string clean = mesh_text(name);
    const MeshData mesh = read_mesh(mesh_path(name));
    std::string little = "\xFF\xFE";
    std::string big = "\xFE\xFF";
    for (const char c : everywhere(clean, "\n", "\r\n")) {
      little += {c, '\0'};
      big += {'\0', c};
    }
    for (const std::string& saved :
         {"\xEF\xBB\xBF" + everywhere(clean, "\n", "\r\n"), everywhere(clean, "\n", "\r"),
          everywhere(clean, "\n", " \t\n\n\t"), clean.substr(0, clean.size() - 1), little, big,
          everywhere(everywhere(clean, "e-", "D-"), "E+", "d+"), everywhere(clean, "0 ", "0\t ")}) {
      expect_same(read(saved, "with blanks " + name), mesh);
    }
    expect_same(read(clean, name.ends_with("msh") ? "A.MSH" : "A.INP"), mesh);
  }
}

TEST_F(MeshFiles, ReadTheSameInAnyLocale) {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  for (const std::string name : text_files) {
    const MeshData mesh = read_mesh(mesh_path(name));
    const std::locale before = std::locale::global({std::locale(), new German});
    EXPECT_NO_THROW(expect_same(read_mesh(mesh_path(name)), mesh)) << name;
    std::locale::global(before);
  }
}

TEST_F(MeshFiles, ThatAreNoMeshesAreRefused) {
  expect_error<InputError>([&] { read_mesh(folder / "none.msh"); }, {"none.msh", "No such file"});
  expect_error<InputError>([&] { read_mesh(folder); }, {"directory"});
  expect_error<InputError>([&] { read_mesh(mesh_path("pipe.geo")); }, {"geometry", "mesh it"});
  expect_error<InputError>([&] { read("solid", "a.stl"); }, {".stl files are not supported"});
  expect_refusal("", {"empty"});
  expect_refusal("(0 \"another program's .msh\")", {"not a Gmsh mesh"});
}

/// One change: a byte, a run of bytes, a number, or a piece that is moved or copied.
void mutate(std::string& file, std::mt19937& random) {
  constexpr std::string_view letters = "0123456789 \n-.e$*,=\"";
  constexpr const char* numbers[] = {"0",
                                     "-1",
                                     "1e308",
                                     "nan",
                                     "2147483647",
                                     "4294967296",
                                     "1e-320",
                                     "1000000000000",
                                     "9223372036854775807"};
  const std::size_t at = random() % file.size();
  const char letter = letters[random() % letters.size()];
  const std::size_t size = random() % 12;
  const std::size_t from = random() % file.size();
  const auto line = [&](std::size_t place) { return file.rfind('\n', place) + 1; };
  switch (random() % 6) {
    case 0:
      file[at] = letter;
      break;
    case 1:
      file[at] = static_cast<char>(random());
      break;
    case 2:
      file.replace(at, size, 1 + from % 12, letter);
      break;
    case 3:
      file.replace(at, file.find_first_of(" ,\n", at) - at, numbers[from % std::size(numbers)]);
      break;
    case 4:
      file.insert(line(at), file.substr(line(from), line(from + 30 * size) - line(from)));
      break;
    default:
      file.erase(line(at), line(at + 5 * size) - line(at));
      file += '\n';
  }
}

const char* const small_files[] = {"overlap-v22.msh",
                                   "overlap-v41.msh",
                                   "pipe-hex8-v22-bin.msh",
                                   "overlap-quad4-v41-bin.msh",
                                   "hybrid-o2-incomplete-v22.msh",
                                   "assembly.inp",
                                   "flat-quadratic.inp"};

// CEMENTITE_FUZZ_TRIALS makes it longer, for a build with sanitizers.
TEST_F(MeshFiles, ThatAreMutatedGiveASoundMeshOrAnInputError) {
  const char* wanted = std::getenv("CEMENTITE_FUZZ_TRIALS");
  const int trials = wanted != nullptr ? std::stoi(wanted) : 600;
  std::mt19937 random(trials);
  for (const std::string name : small_files) {
    const std::string original = mesh_text(name);
    int taken = 0;
    for (int trial = 0; trial < (original.size() > 10000 ? trials / 4 : trials); ++trial) {
      std::string file = original;
      for (int change = 0; change <= trial % 3; ++change) mutate(file, random);
      MeshData mesh;
      try {
        mesh = read(file, name);
      } catch (const InputError& error) {
        ASSERT_NE(std::string(error.what()).find(name), std::string::npos) << error.what();
        continue;
      }
      ++taken;
      detail::check_mesh(mesh);
    }
    EXPECT_GT(taken, 0) << name;
  }
}

TEST_F(MeshFiles, OfGmshThatAreCutAnywhereAreRefused) {
  for (const std::string name : small_files) {
    if (!name.ends_with(".msh")) continue;
    const std::string file = mesh_text(name);
    const std::size_t whole = file.size() - 1;  // the last newline is not needed
    for (std::size_t cut = 1; cut < whole; cut += cut < 100 ? 1 : 1 + whole / 400) {
      SCOPED_TRACE(name + " less " + std::to_string(cut));
      expect_refusal(file.substr(0, whole - cut), {"a.msh, ", "truncated"});
    }
  }
}

}  // namespace
}  // namespace cementite::test
