// The flows that the command heat reports, and its radiation, in SI units.

#include <numbers>

#include "examples/command_test.hpp"

namespace cementite::test {
namespace {

class HeatFlows : public CommandTest {
 protected:
  HeatFlows() : CommandTest("heat") {}

  static double total(const Json& report) {
    double sum = 0;
    for (const Json& flow : report.at("heat_flows")) sum += flow.get<double>();
    return sum;
  }

  static std::string digits(double value) { return Json(value).dump(); }

  static constexpr double sigma = 5.670374419e-8;
  const std::string wall = "--lower 0 --upper 0.1,2,1 --cells 6,2,2 --conductivity 50";  // of 2 m^2
};

// The resistances 0.1 / 50 and 1 / 125 add up to 0.01 m^2 K / W.
TEST_F(HeatFlows, CrossAWall) {
  for (const char* method : {"", " --order 2 --devices 0,0,0", " --precision single"}) {
    const double rtol = std::string(method).ends_with("single") ? 1e-3 : 1e-8;
    const Json flows =
        solve(wall + " --dirichlet left=120 --convection right=125,20" + method).at("heat_flows");
    expect_close(flows, "left", 2e4, rtol);
    expect_close(flows, "right", -2e4, rtol);
  }
}

TEST_F(HeatFlows, AreLeftOutWhereSinglePrecisionLosesThem) {
  const std::string warm = "--cells 8 --conductivity 400 --dirichlet left=300 --flux right=1";
  expect_close(solve(warm).at("heat_flows"), "left", -4, 1e-5);
  const Json single = solve(warm + " --precision single");
  EXPECT_FALSE(single.contains("heat_flows"));
  EXPECT_NE(single.at("notes").dump().find("--precision double"), std::string::npos);
}

TEST_F(HeatFlows, BalanceTheSourceWhereSetsMeet) {
  const Json report =
      solve(wall +
            " --source 1e5 --dirichlet left=300 --dirichlet top=320 --flux front=1e3"
            " --flux right=500 --convection right=10,290 --radiation back=0.8,280 --absolute-zero "
            "0 --devices 0,0,0");
  EXPECT_EQ(report.at("heat_flows").size(), 5U);
  expect_close(report.at("heat_flows"), "front", 100);
  EXPECT_NEAR(total(report), -2e4, 1e-3);
}

TEST_F(HeatFlows, LeaveAWholeTube) {
  const Json report = solve(
      "--axisymmetric --lower 1,0 --upper 2,1 --cells 4,2 --conductivity 50"
      " --flux left=1000 --radiation right=1,0 --absolute-zero 0");
  expect_close(report.at("heat_flows"), "right", -2000 * std::numbers::pi);
  expect_close(report, "u_min", std::pow(500 / sigma, 0.25));
}

TEST_F(HeatFlows, AreWhatTheLastStepStores) {
  for (const char* method :
       {"", " --theta 0.5 --order 2",
        " --theta 0.6 --radiation top=0.9,900 --absolute-zero 0 --devices 0,0"}) {
    const std::string problem =
        wall +
        " --capacity 4e6 --initial 300 --dirichlet left=400 --convection right=100,280 --dt 10" +
        method;
    const double before = solve(problem + " --steps 2").at("u_integral");
    const Json report = solve(problem + " --steps 3");
    const double stored = 4e6 * (report.at("u_integral").get<double>() - before) / 10;
    EXPECT_NEAR(total(report), stored, 1e-7 * stored) << method;
  }
}

// The cold face is at 500 K if the hot one is warmer by q L / k.
TEST_F(HeatFlows, RadiateAlikeInKelvinAndCelsius) {
  const double q = 0.8 * sigma * (std::pow(500, 4) - std::pow(300, 4));
  for (const double zero : {0.0, -273.15}) {
    const Json report =
        solve(wall + " --dirichlet left=" + digits(zero + 500 + q * 0.1 / 50) +
              " --radiation right=0.8," + digits(zero + 300) + " --absolute-zero " + digits(zero));
    expect_close(report, "u_min", zero + 500);
    expect_close(report.at("heat_flows"), "left", 2 * q, 1e-7);
    expect_close(report.at("heat_flows"), "right", -2 * q, 1e-7);
  }
}

// A thin sheet in empty space has 1 / T^3 = 1 / T0^3 + 3 sigma t / (c L).
TEST_F(HeatFlows, CoolASheetByRadiation) {
  const Json report = solve(
      "--shape line --lower 0 --upper 0.001 --cells 2 --conductivity 4000 --capacity 3.4e6"
      " --radiation right=1,0 --absolute-zero 0 --initial 1000 --theta 0.5 --dt 0.5 --steps 60");
  expect_close(report, "u_max", std::pow(1e-9 + 3 * sigma * 30 / 3400, -1.0 / 3), 1e-4);
}

TEST_F(HeatFlows, RefuseRadiationThatIsUnclearOrImpossible) {
  const std::string radiating = wall + " --radiation right=0.8,20";
  expect_failure(radiating, {"--absolute-zero", "Celsius"});
  const std::string kelvin = radiating + " --absolute-zero 0";
  expect_failure(kelvin + " --dirichlet left=-5", {"--dirichlet", "below"});
  expect_failure(kelvin + " --radiation left=1.1,20", {"emissivity"});
  expect_failure(kelvin + " --flux left=-1000", {"below absolute zero"});
  expect_failure(kelvin + " --dt 1 --steps 1", {"--initial"});
  expect_failure(kelvin + " --dt 1 --steps 1 --initial 9 --theta 0", {"--theta"});
  expect_failure(kelvin + " --precision single", {"--precision double"});
  expect_failure(wall + " --absolute-zero 0", {"--radiation"});
}

TEST_F(HeatFlows, ACheckpointReplacesNoInput) {
  const std::string problem = mesh("overlap-v41.msh") + " --dirichlet #77=1 --checkpoint ";
  expect_failure(problem + "overlap-v41.msh", {"overlap-v41.msh"});
  expect_failure(problem + "missing/t.chk", {"missing"});
  expect_failure(problem + "heat.vtu", {"--checkpoint"});
}

}  // namespace
}  // namespace cementite::test
