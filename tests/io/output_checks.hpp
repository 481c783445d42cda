#pragma once

// What the tests of .vtu files and of .vtkhdf files share.

#include <sys/resource.h>

#include <csignal>

#include "cementite/fem/grid/generate.hpp"
#include "support/fields.hpp"
#include "support/files.hpp"

namespace cementite::test {

using Numbers = std::vector<double>;

// At the file's points, and where VTK interpolates between them.
inline void expect_polynomials(const VtkRows& rows, const DofHandlerBase& dofs, double tolerance,
                               int degree = 5) {
  for (const auto& [where, prefix] : {std::pair("points", "point "), {"samples", "sampled "}}) {
    const auto& points = rows.at(where);
    for (const auto& field : dofs.fields()) {
      // A quadratic pyramid is a collapsed hexahedron, which holds only linear polynomials.
      if (&points == &rows.at("samples") && std::min(field.order, degree) > 1 &&
          dofs.grid().kind(0).shape == Shape::pyramid) {
        continue;
      }
      const auto& values = rows.at(prefix + field.name);
      const int width = field.n_components == 1 ? 1 : 3;
      ASSERT_EQ(values.size(), points.size() / 3 * width) << field.name;
      for (std::size_t k = 0; k < values.size(); ++k) {
        const int c = static_cast<int>(k % width);
        const double exact =
            polynomial(&points[k / width * 3], 3, std::min(field.order, degree), c);
        ASSERT_NEAR(values[k], c < field.n_components ? exact : 0, tolerance)
            << field.name << " at " << where << ' ' << k / width;
      }
    }
  }
}

inline void expect_points_where_vtk_puts_them(const VtkRows& rows) {
  const auto& expected = rows.at("expected points");
  ASSERT_EQ(expected.size(), 3 * rows.at("connectivity").size());
  for (std::size_t k = 0; k < expected.size(); ++k) {
    const auto point = static_cast<std::size_t>(rows.at("connectivity")[k / 3]);
    ASSERT_NEAR(rows.at("points")[3 * point + k % 3], expected[k], 1e-12) << "entry " << k / 3;
  }
}

// The sum of the cells' measures, each of which must be positive.
inline double total_measure(const VtkRows& rows) {
  double total = 0;
  for (std::size_t cell = 0; cell < rows.at("types").size(); ++cell) {
    const double type = rows.at("types")[cell];
    const double measure = rows.at("measures")[cell];
    EXPECT_GT(measure, 0) << "cell " << cell << " of type " << type;
    total += measure;
  }
  return total;
}

class Vtu : public testing::Test {
 protected:
  ScratchFolder folder;
  std::filesystem::path path = folder.path() / "result.vtu";
  GridBase grid = generate_grid(context(), Shape::quadrilateral, {3, 2});
  Dofs dofs{grid, {{"u"}}};
};

// While it exists, no file may grow beyond `bytes`, which stands in for a full disk.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes = 4000) {
    getrlimit(RLIMIT_FSIZE, &usual_);
    const rlimit tight{bytes, usual_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &usual_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit usual_{};
  void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

}  // namespace cementite::test
