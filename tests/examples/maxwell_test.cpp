// The cavity command, and the examples of edge and face elements.

#include <complex>
#include <numbers>
#include <sstream>

#include "examples/command_test.hpp"
#include "examples/example_run.hpp"

namespace cementite::test {
namespace {

class CavityCommand : public CommandTest {
 protected:
  CavityCommand() : CommandTest("cavity") {}

  void expect_eigenvalues(const std::string& arguments, const std::vector<double>& exact,
                          double rtol) {
    SCOPED_TRACE(arguments);
    const std::vector<double> found =
        solve(arguments + " --count " + std::to_string(exact.size())).at("eigenvalues");
    ASSERT_EQ(found.size(), exact.size());
    for (std::size_t k = 0; k < exact.size(); ++k) EXPECT_NEAR(found[k], exact[k], rtol * exact[k]);
  }

  // The cells of a tensor-product mesh on these `lines` whose centres pass `keeps`.
  std::string bricks(int dim, const std::vector<double>& lines,
                     const std::function<bool(double, double, double)>& keeps) {
    const auto n = static_cast<int>(lines.size());
    std::ostringstream deck;
    deck.precision(17);
    deck << "*NODE\n";
    const int count = n * n * (dim == 3 ? n : 1);
    for (int k = 0; k < count; ++k) {
      deck << k + 1 << ", " << lines[k % n] << ", " << lines[k / n % n] << ", "
           << (dim == 3 ? lines[k / n / n] : 0) << '\n';
    }
    deck << "*ELEMENT, TYPE=" << (dim == 3 ? "C3D8" : "CPE4") << '\n';
    const auto centre = [&](int k) { return (lines[k] + lines[k + 1]) / 2; };
    for (int k = 0; k < count; ++k) {
      const int i = k % n, j = k / n % n, l = k / n / n;
      if (std::max({i, j, l}) == n - 1 || !keeps(centre(i), centre(j), centre(l))) continue;
      deck << k + 1;
      for (int v = 0; v < 1 << dim; ++v) {
        deck << ", " << 1 + k + std::array{0, 1, n + 1, n}[v % 4] + v / 4 * n * n;
      }
      deck << '\n';
    }
    put_file(folder.path() / "bricks.inp", deck.str());
    return "--mesh bricks.inp";
  }
};

TEST_F(CavityCommand, MatchesAnotherCodeOnScrambledMeshes) {
  for (const auto& row : read_table("cavity/cases.tsv")) {
    put_file(folder.path() / row[0], file_text(data_path("cavity/" + row[0])));
    std::vector<double> exact;
    for (const std::string& word : split(row[3], ' ')) exact.push_back(std::stod(word));
    const std::string arguments = "--mesh " + row[0] + " --order " + row[1];
    expect_eigenvalues(arguments, exact, 2e-9);
    if (row[1] != "3")
      expect_eigenvalues(arguments + " --devices 0,0,0 --preconditioner amg", exact, 2e-9);
    EXPECT_EQ(solve(arguments + " --count 1").at("ndofs"), std::stoi(row[2]));
  }
}

TEST_F(CavityCommand, HasTheCubesDiscreteEigenvaluesInAnyUnit) {
  const std::string cube = "--lower 0 --upper 3.141592653589793 ";
  expect_eigenvalues(cube + "--cells 8",
                     {2.025832090, 2.025832090, 2.025832090, 3.038748135, 3.038748135}, 1e-8);
  expect_eigenvalues(cube + "--cells 8 --shape tetrahedron",
                     {1.978830629, 2.005850634, 2.005850634, 3.019410822, 3.019410822}, 1e-8);
  expect_eigenvalues(cube + "--cells 4 --shape tetrahedron --order 2",
                     {1.999295975, 2.002595277, 2.002595277, 3.006053822, 3.006053822}, 1e-8);
  expect_eigenvalues("--lower 0 --upper 3.141592653589793e-6 --cells 4",
                     {2.104773724e12, 2.104773724e12, 2.104773724e12, 3.157160586e12}, 1e-8);
}

// Dauge's benchmarks.
TEST_F(CavityCommand, ResolvesTheSingularModesOfTheLShapeAndFicherasCorner) {
  std::vector<double> graded{0};
  for (const double x :
       {1.0, 0.8, 0.6, 0.4, 0.2, 0.1, 0.04, 0.015, 5e-3, 1.5e-3, 4e-4, 1e-4, 2e-5}) {
    graded.insert(graded.end(), {-x, x});
  }
  std::ranges::sort(graded);
  expect_eigenvalues(
      bricks(2, graded, [](double x, double y, double) { return x < 0 || y > 0; }) + " --order 3",
      {1.47562182408, 3.53403136678, 9.86960440109, 9.86960440109, 11.3894793979}, 1e-6);
  expect_eigenvalues(bricks(3, {-1, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1},
                            [](double x, double y, double z) { return x > 0 || y > 0 || z > 0; }),
                     {3.161587, 5.973985, 5.973985, 11.191758, 11.207211, 11.207211}, 2e-7);
}

// In 2D the positive eigenvalues are those of Neumann's Laplacian, of which the lowest are about
// (2 pi / perimeter)^2 in a thin ring. A corner counts as 0.559 widths where the wave flows round
// it.
TEST_F(CavityCommand, LeavesOutTheZeroModeOfEachHole) {
  std::vector<double> lines(21);
  for (std::size_t k = 0; k < lines.size(); ++k) lines[k] = static_cast<double>(k) - 10;
  const auto ring = [](double x, double y, double) {
    return std::max(std::abs(x), std::abs(y)) > 9;
  };
  const double area = 76, length = 4 * (18 + 0.559), turn = 2 * std::numbers::pi;
  const double lowest = turn * turn / (area * length), third = std::pow(2 * turn / area, 2);
  expect_eigenvalues(bricks(2, lines, ring) + " --order 2", {lowest, lowest, third}, 0.005);
  const auto sieve = [](double x, double y, double) {
    return std::fmod(x + 10, 5) < 1 || std::fmod(y + 10, 5) < 1 || std::max(x, y) > 9;
  };
  EXPECT_GT(solve(bricks(2, lines, sieve) + " --count 2").at("eigenvalues")[0], 0.005);
  const auto shell = [](double x, double y, double z) { return x * x + y * y + z * z > 1; };
  const std::vector<double> found =
      solve(bricks(3, {-2, -1, 0, 1, 2}, shell) + " --count 4 --devices 0,0,0").at("eigenvalues");
  EXPECT_GT(found[0], 0.3);
  EXPECT_NEAR(found[2], found[0], 1e-8);
}

TEST_F(CavityCommand, RefusesWhatItCannotSolve) {
  expect_failure("--cells 2 --count 6", {"6 modes", "at most 5"});
  expect_failure("--cells 2 --shape wedge", {"wedge", "Nedelec"});
  expect_failure("--cells 4 --shape line", {"plane or a 3D mesh"});
  expect_failure("--cells 4,4 --axisymmetric", {"--axisymmetric"});
}

// A square corner has the reluctance of 0.559 widths of the leg. Little flux leaks from this core.
TEST(Magnetostatics, FollowsTheMagneticCircuit) {
  const ScratchFolder folder;
  const Outcome outcome = run_example("magnetostatics", {}, folder);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  Figures found;
  for (const auto& line : split(outcome.out, '\n'))
    found[split(line, ' ').at(0)] = std::stod(split(line, ' ').at(2));
  const double flux = 200 * 4e-4 * std::numbers::pi * 4e-4 / (4 * (0.06 + 0.559 * 0.02));
  EXPECT_NEAR(found.at("flux"), flux, 0.03 * flux);
  EXPECT_NEAR(found.at("inductance"), 200 * flux, 0.05 * 200 * flux);
  EXPECT_NEAR(found.at("ampere_turns"), 200, 1);
  EXPECT_LE(found.at("iterations"), 30);
}

TEST(Darcy, ConservesTheWaterOfEachCell) {
  const Figures lens = ExampleRun("darcy").values;
  EXPECT_NEAR(lens.at("inflow") - lens.at("outflow"), 1e-4, 1e-16);
  EXPECT_LT(lens.at("worst_imbalance"), 1e-16 * lens.at("inflow"));
  const double in_series = 2 * 50 * 10 / (80 / 1e-4 + 20 / 1e-10);
  const Figures wall = ExampleRun("darcy", {"wall"}).values;
  EXPECT_NEAR(wall.at("inflow"), in_series, 1e-8 * in_series);
}

// The slab is a piece of transmission line between two steps of impedance.
TEST(Waveguide, HasTheScatteringParametersOfASlab) {
  using namespace std::complex_literals;
  const double k = 2 * std::numbers::pi * 10e9 / 299792458, cutoff = std::numbers::pi / 22.86e-3;
  const double beta = std::sqrt(k * k - cutoff * cutoff);
  const std::complex<double> inside = std::sqrt(k * k * (4.0 - 0.4i) - cutoff * cutoff);
  const auto step = (beta - inside) / (beta + inside), crossing = std::exp(-1i * inside * 10e-3);
  const auto factor = std::exp(-1i * beta * 30e-3) / (1.0 - std::pow(step * crossing, 2));
  const Figures found = ExampleRun("waveguide").values;
  for (const auto& [key, exact] : {std::pair("S11", step * (1.0 - crossing * crossing) * factor),
                                   {"S21", (1.0 - step * step) * crossing * factor}}) {
    EXPECT_NEAR(found.at(key + std::string("_real")), exact.real(), 1e-3) << key;
    EXPECT_NEAR(found.at(key + std::string("_imag")), exact.imag(), 1e-3) << key;
  }
}

}  // namespace
}  // namespace cementite::test
