#pragma once

// What the readers' tests share: files, and measures of meshes. Needs no Kokkos.

#include <array>
#include <string>
#include <vector>

#include "cementite/fem/readers/read_mesh.hpp"
#include "support/files.hpp"
#include "support/test.hpp"

namespace cementite::test {

using Point = std::array<double, 3>;

std::filesystem::path mesh_path(const std::string& name);
std::string mesh_text(const std::string& name);

/// With the first `from` replaced. It throws if there is none.
std::string replaced(std::string content, const std::string& from, const std::string& to);

struct Moments {
  double measure = 0;  ///< negative for an inverted cell
  Point centroid = {};
  Point normal = {};  ///< of facets: the mean of the outward unit normal
};

Moments measure_cells(const MeshData& mesh, const std::vector<Index>& cells);
Moments measure_mesh(const MeshData& mesh);
Moments measure_facets(const MeshData& mesh, const std::vector<FacetIndex>& facets);

void expect_near(const Point& a, const Point& b, double tolerance = 1e-9);
void expect_same(const MeshData& a, const MeshData& b);

/// Reads text as a file in a scratch folder.
class MeshFileTest : public testing::Test {
 protected:
  explicit MeshFileTest(const char* name = "a.msh") : name_(name) {}

  MeshData read(const std::string& content) { return read(content, name_); }
  MeshData read(const std::string& content, const std::string& name);
  void expect_refusal(const std::string& content, const std::vector<std::string>& parts);

  ScratchFolder scratch;
  std::filesystem::path folder = scratch.path();

 private:
  std::string name_;
};

}  // namespace cementite::test
