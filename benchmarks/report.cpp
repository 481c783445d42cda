#include "report.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "cementite/core/error.hpp"

namespace benchmark {
namespace {

struct Summary {
  double median, fastest, slowest;
  double memory_share, arithmetic_share;
};

Summary summarize(const Machine& machine, const Measurement& measurement) {
  auto seconds = measurement.seconds;
  std::sort(seconds.begin(), seconds.end());
  const double median = (seconds[seconds.size() / 2] + seconds[(seconds.size() - 1) / 2]) / 2;
  return {median, seconds.front(), seconds.back(),
          measurement.bytes / median / machine.bytes_per_second,
          measurement.operations / median / machine.operations_per_second};
}

template <class... Values>
std::string format(const char* pattern, Values... values) {
  char buffer[256];
  std::snprintf(buffer, sizeof buffer, pattern, values...);
  return buffer;
}

std::string if_known(const char* pattern, double value) {
  return value > 0 ? format(pattern, value) : "-";
}

constexpr const char* columns = "%-14s %-22s %10s %19s %18s %6s %5s %8s %6s\n";

}  // namespace

std::vector<double> time_steps(int repeats, const std::function<void()>& step) {
  constexpr double patience = 2;  // seconds
  step();
  std::vector<double> seconds;
  for (double total = 0; repeats > 0 && (total < patience || seconds.size() < 3); --repeats) {
    const auto start = std::chrono::steady_clock::now();
    step();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    seconds.push_back(elapsed.count());
    total += elapsed.count();
  }
  return seconds;
}

double checked(const std::string& what, double error, double tolerance) {
  if (error <= tolerance) return error;
  throw cementite::Error(cementite::detail::text(what, " is wrong: its relative error is ", error,
                                                 ", above ", tolerance));
}

double exact_energy(bool elasticity) {
  const auto& g = field_gradient;
  double density = elasticity ? 1.2 * std::pow(g[0][0] + g[1][1] + g[2][2], 2) : 0;
  for (int i = 0; i < (elasticity ? 3 : 1); ++i) {
    for (int j = 0; j < 3; ++j)
      density += g[i][j] * (elasticity ? 0.8 * (g[i][j] + g[j][i]) : g[i][j]);
  }
  return cube_volume * density;
}

std::string format_header(const Machine& machine) {
  return format("%s: copies %.0f GB/s, %.4g G FP64 multiply-adds/s\n", machine.device.c_str(),
                machine.bytes_per_second / 1e9, machine.operations_per_second / 1e9) +
         format(columns, "case", "variant", "median ms", "fastest..slowest", "rate", "memory",
                "FP64", "peak MB", "/CSR");
}

std::string format_row(const Machine& machine, const Measurement& m) {
  const Summary s = summarize(machine, m);
  return format(columns, m.name.c_str(), m.variant.c_str(), format("%.4g", s.median * 1e3).c_str(),
                format("%.4g..%.4g", s.fastest * 1e3, s.slowest * 1e3).c_str(),
                format("%.5g M %s/s", m.work / s.median / 1e6, m.unit.c_str()).c_str(),
                if_known("%.0f%%", 100 * s.memory_share).c_str(),
                if_known("%.0f%%", 100 * s.arithmetic_share).c_str(),
                if_known("%.0f", m.peak_bytes / 1e6).c_str(),
                if_known("%.2f", m.matrix_bytes > 0 ? m.peak_bytes / m.matrix_bytes : 0).c_str());
}

std::string format_json(const Machine& machine, const std::vector<Measurement>& measurements) {
  using Json = nlohmann::ordered_json;
  const auto known = [](double value) { return value > 0 ? Json(value) : Json(); };
  Json rows = Json::array();
  for (const Measurement& m : measurements) {
    const Summary s = summarize(machine, m);
    rows.push_back({{"case", m.name},
                    {"variant", m.variant},
                    {"work", m.work},
                    {"unit", m.unit},
                    {"rate", m.work / s.median},
                    {"median_seconds", s.median},
                    {"fastest_seconds", s.fastest},
                    {"slowest_seconds", s.slowest},
                    {"runs", m.seconds.size()},
                    {"memory_share", known(s.memory_share)},
                    {"fp64_share", known(s.arithmetic_share)},
                    {"peak_bytes", known(m.peak_bytes)},
                    {"matrix_bytes", known(m.matrix_bytes)},
                    {"error", m.error}});
  }
  const Json all = {{"device", machine.device},
                    {"bytes_per_second", machine.bytes_per_second},
                    {"fp64_per_second", machine.operations_per_second},
                    {"results", rows}};
  return all.dump(1) + '\n';
}

}  // namespace benchmark
