// The commands on bodies whose meshes do not match, tied by --bodies join or by a deck's *Tie.

#include <functional>
#include <iomanip>
#include <numbers>

#include "examples/command_test.hpp"

namespace cementite::test {
namespace {

// A deck of boxes of bricks or quadrilaterals. The box "a" has the surfaces a_x0, a_x1, a_y0, ...
class BoxDeck {
 public:
  using Point = std::array<double, 3>;
  using Counts = std::array<int, 3>;  // the last is 0 in a plane

  explicit BoxDeck(std::function<Point(const Point&)> map = [](const Point& x) { return x; })
      : map_(std::move(map)) {
    out_ << std::setprecision(14);
  }

  BoxDeck& box(const std::string& name, Counts n, Point lower, Point upper) {
    const int row = n[0] + 1, layer = row * (n[1] + 1), first = nodes_ + 1;
    out_ << "*Node\n";
    for (int k = 0; k < layer * (n[2] + 1); ++k) {
      const Counts at = {k % row, k % layer / row, k / layer};
      Point x{};
      for (int d = 0; d < 3; ++d)
        x[d] = lower[d] + (upper[d] - lower[d]) * at[d] / std::max(n[d], 1);
      x = map_(x);
      out_ << ++nodes_ << ',' << x[0] << ',' << x[1] << ',' << x[2] << '\n';
    }
    out_ << "*Element, type=" << (n[2] > 0 ? "C3D8" : "CPE4") << ", elset=" << name << '\n';
    const std::string labels = n[2] > 0 ? "643512" : "4213";
    std::vector<std::string> sides(labels.size());
    for (int k = 0; k < n[0] * n[1] * std::max(n[2], 1); ++k) {
      const Counts at = {k % n[0], k / n[0] % n[1], k / n[0] / n[1]};
      out_ << ++cells_;
      for (int v = 0; v < (n[2] > 0 ? 8 : 4); ++v) {
        out_ << ','
             << first + at[0] + (v + 1) / 2 % 2 + (at[1] + v / 2 % 2) * row +
                    (at[2] + v / 4) * layer;
      }
      out_ << '\n';
      for (int s = 0; s < std::ssize(labels); ++s) {
        if (at[s / 2] == s % 2 * (n[s / 2] - 1))
          sides[s] += std::to_string(cells_) + ", S" + labels[s] + '\n';
      }
    }
    for (int s = 0; s < std::ssize(labels); ++s) {
      out_ << "*Surface, name=" << name << '_' << "xyz"[s / 2] << s % 2 << '\n' << sides[s];
    }
    return *this;
  }

  [[nodiscard]] std::string text() const { return out_.str(); }

 private:
  std::function<Point(const Point&)> map_;
  std::ostringstream out_;
  int nodes_ = 0, cells_ = 0;
};

// A bar of length 2 along x, with a unit section.
std::string two_part_bar(double gap = 0) {
  return BoxDeck()
      .box("a", {3, 3, 3}, {0, 0, 0}, {1, 1, 1})
      .box("b", {4, 5, 4}, {1 + gap, 0, 0}, {2 + gap, 1, 1})
      .text();
}

class Tied : public CommandTest {
 protected:
  using CommandTest::CommandTest;

  std::string deck(const std::string& text) {
    put_file(folder.path() / "tied.inp", text);
    return "--mesh tied.inp ";
  }
};

struct TiedHeat : Tied {
  TiedHeat() : Tied("heat") {}
};
struct TiedElasticity : Tied {
  TiedElasticity() : Tied("elasticity") {}
};
struct TiedModes : Tied {
  TiedModes() : Tied("modes") {}
};

TEST_F(TiedHeat, FlowsThroughJoinedBodies) {
  const std::string bar = deck(two_part_bar()) + "--bodies join --dirichlet a_x0=0 ";
  for (const char* more : {"", "--order 2", "--refine 1", "--devices 0,0,0"}) {
    const Json report = solve(bar + "--flux b_x1=1 " + more);
    expect_close(report, "u_max", 2);
    expect_close(report, "u_integral", 2);
    expect_close(report.at("heat_flows"), "a_x0", -1);
    EXPECT_LT(report.at("estimated_error").get<double>(), 1e-6);
  }
  // The tied faces are not exposed.
  expect_close(solve(bar + "--flux boundary=1").at("heat_flows"), "boundary", 10);
  expect_close(solve(bar + "--flux b_x1=1 --dt 1e3 --steps 5"), "u_max", 2, 1e-6);
  expect_failure(bar + "--adapt 1000", {"--adapt", "ties"});
  expect_failure(bar + "--order 3", {"tie", "order 1 or 2"});
}

TEST_F(TiedHeat, HonoursTheTiesOfADeck) {
  const std::string ends = "--dirichlet a_x0=0 --flux b_x1=1";
  expect_close(solve(deck(two_part_bar() + "*TIE, NAME=T\nB_X0, A_X1\n") + ends), "u_max", 2);
  std::string nodes = "*Surface, name=face, type=NODE\n";
  for (int k = 0; k < 30; ++k) nodes += std::to_string(65 + 5 * k) + '\n';
  expect_close(solve(deck(two_part_bar() + nodes + "*Tie\nface, a_x1\n") + ends), "u_max", 2);
  // The gap conducts as the body behind it does.
  const std::string apart = two_part_bar(0.1) + "*Tie, name=T";
  const Json report = solve(deck(apart + ", position tolerance=0.2\nb_x0, a_x1\n") + ends);
  expect_close(report, "u_max", 2.2, 0.05);
  expect_close(report.at("heat_flows"), "a_x0", -1);
  expect_failure(deck(apart + "\nb_x0, a_x1\n") + ends, {"ties nothing"});
  expect_failure(deck(apart + "\nb_x0, a_x2\n") + ends, {"line", "a_x2"});
  expect_failure(deck(apart + ", position tolerance=wide\nb_x0, a_x1\n") + ends, {"wide"});
  expect_failure(deck(apart + ", cyclic symmetry\nb_x0, a_x1\n") + ends, {"--ignore tie"});
}

// Between the radii 1 and 3, a unit difference drives the flow 1 / ln 3 per radian.
TEST_F(TiedHeat, JoinsCurvedBodies) {
  const auto polar = [](const BoxDeck::Point& x) {
    return BoxDeck::Point{x[0] * std::cos(x[1]), x[0] * std::sin(x[1]), x[2]};
  };
  for (const int layers : {0, 2}) {
    const std::string rings = BoxDeck(polar)
                                  .box("a", {8, 11, layers}, {1, 0, 0}, {2, 2, layers / 2.0})
                                  .box("b", {6, 17, 2 * layers}, {2, 0, 0}, {3, 2, layers / 2.0})
                                  .text();
    for (const char* more : {"", " --refine 1"}) {
      const Json report =
          solve(deck(rings) + "--bodies join --dirichlet a_x0=0 --dirichlet b_x1=1" + more);
      expect_close(report.at("heat_flows"), "b_x1", 2 / std::log(3.0), 0.01);
    }
  }
}

TEST_F(TiedHeat, JoinsBodiesOfRevolution) {
  const std::string rod =
      BoxDeck().box("a", {3, 2, 0}, {}, {1, 1, 0}).box("b", {5, 2, 0}, {0, 1, 0}, {1, 2, 0}).text();
  expect_close(solve(deck(rod) + "--bodies join --axisymmetric --dirichlet a_y0=0 --flux b_y1=1"),
               "u_max", 2);
}

TEST_F(TiedElasticity, CarriesAUniformStress) {
  const std::string bar = deck(two_part_bar()) + "--bodies join --young 100 --poisson 0.3 ";
  const std::string pulled = bar + "--traction b_x1=1,0,0 ";
  for (const char* more : {"", "--order 2", "--devices 0,0,0"}) {
    const Json report =
        solve(pulled + "--fix a_x0=x --fix a_y0=y --fix b_y0=y --fix a_z0=z " + more);
    expect_close(report, "max_von_mises", 1, 1e-7);
    expect_close(report, "compliance", 0.02);
    EXPECT_NEAR(report.at("reactions").at("a_x0")[0].get<double>(), -1, 1e-8);
  }
  expect_close(solve(pulled + "--traction a_x0=-1,0,0 --null-space"), "max_von_mises", 1, 1e-7);
  expect_failure(pulled + "--fix a_x0=x", {"the body is not held"});
}

// Without lateral strain, a rod of length 2 that is held at one end has the frequency 1 / 8.
TEST_F(TiedModes, VibrateAsOneBody) {
  const std::string bar = deck(two_part_bar()) + "--bodies join --young 1 --poisson 0 --order 2 ";
  const Json held =
      solve(bar + "--count 1 --clamp a_x0 --fix a_y0=y --fix b_y0=y --fix a_z0=z --fix b_z0=z");
  EXPECT_NEAR(held.at("frequencies")[0].get<double>(), 0.125, 1e-4);
  const Json free = solve(bar + "--count 7").at("frequencies");
  EXPECT_LT(free[5].get<double>(), 1e-3);
  EXPECT_GT(free[6].get<double>(), 0.1);
}

}  // namespace
}  // namespace cementite::test
