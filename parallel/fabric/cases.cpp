// Defines the test cases, and plans the copies that each one makes.

#include "cementite/parallel/fabric/cases.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"
#include "cementite/parallel/fabric/detail/case_plan.hpp"

namespace cementite {
namespace {

using detail::CasePlan;
using detail::text;

class Planner;

// A case: its suite, its communication pattern, and the copy that the pattern repeats for each pair
// of ranks.
struct Definition {
  const char* suite;
  void (Planner::*plan)();
  FabricCopy prototype = {};
  bool bidirectional = false;
};

std::vector<std::string> numbers(int count) {
  std::vector<std::string> labels(count);
  for (int k = 0; k < count; ++k) labels[k] = std::to_string(k);
  return labels;
}

// Builds a CasePlan. Each public method is one communication pattern.
class Planner {
 public:
  Planner(const Definition& definition, const std::vector<std::string>& racks,
          const CaseOptions& options)
      : prototype_(definition.prototype),
        bidirectional_(definition.bidirectional),
        options_(options),
        n_(static_cast<int>(racks.size())) {
    prototype_.bytes = options.bytes;
    prototype_.iterations =
        prototype_.method == CopyMethod::latency ? options.latency_iterations : options.iterations;
    std::map<std::string, std::vector<int>> members;
    for (int rank = 0; rank < n_; ++rank) members[racks[rank]].push_back(rank);
    for (const auto& [rack, ranks] : members) {
      rack_names_.push_back(rack);
      racks_.push_back(ranks);
    }
  }

  void pairwise() {
    plan.rows = plan.columns = numbers(n_);
    for_pairs(n_, [&](int from, int to) { next().add(from, to, to, from); });
  }

  // Bisection bandwidth: all ranks copy at once, rank i to rank (i + n/2) mod n.
  void bisect() {
    plan.columns = {"GB/s"};
    if (n_ > 1) next();
    for (int from = 0; from < n_ && n_ > 1; ++from) add_as_row(from, (from + n_ / 2) % n_);
  }

  // For each rank in turn, all others write to it or read from it at once.
  void all_and_one() {
    plan.rows = numbers(n_);
    plan.columns = {"GB/s"};
    for (int one = 0; one < n_ && n_ > 1; ++one) {
      next();
      for (int other = 0; other < n_; ++other) {
        if (other != one)
          add(prototype_.write ? other : one, prototype_.write ? one : other, one, 0);
      }
    }
  }

  // Samples each rack without replacement, by a partial Fisher-Yates shuffle. All ranks must draw
  // the same samples; std::mt19937_64 is the same in every standard library, but std::shuffle is
  // not.
  void gpu_to_rack() {
    std::mt19937_64 random(options_.key);
    plan.columns = options_.rich ? std::vector<std::string>{"GB/s"} : rack_names_;
    if (!options_.rich) plan.rows = numbers(n_);
    for (int gpu = 0; gpu < n_; ++gpu) {
      for (int rack = 0; rack < std::ssize(racks_); ++rack) {
        std::vector<int> others = racks_[rack];
        std::erase(others, gpu);
        for (int k = 0; k < options_.samples && !others.empty(); ++k) {
          std::swap(others[random() % others.size()], others.back());
          options_.rich ? next().add_as_row(gpu, others.back())
                        : next().add(gpu, others.back(), gpu, rack);
          others.pop_back();
        }
      }
    }
  }

  void rack_to_rack() {
    plan.rows = plan.columns = rack_names_;
    plan.needs = "it needs 2 racks or more";
    for_pairs(static_cast<int>(racks_.size()), [&](int from, int to) {
      next();
      for (std::size_t k = 0; k < std::min(racks_[from].size(), racks_[to].size()); ++k)
        add(racks_[from][k], racks_[to][k], to, from);
    });
  }

  void multicast_each() {
    plan.rows = numbers(n_);
    plan.columns = {"GB/s"};
    for (int gpu = 0; gpu < n_ && n_ > 1; ++gpu) next().add(gpu, gpu, gpu, 0);
  }

  void multicast_all() {
    plan.rows = {"all"};
    plan.columns = {"GB/s"};
    if (n_ > 1) next();
    for (int gpu = 0; gpu < n_ && n_ > 1; ++gpu) add(gpu, gpu, 0, 0);
  }

  // In each measurement, every rank reads from the rank at one cyclic shift.
  void latency() {
    plan.rows = plan.columns = numbers(n_);
    for (int shift = 1; shift < n_; ++shift) {
      next();
      for (int reader = 0; reader < n_; ++reader)
        add((reader + shift) % n_, reader, reader, (reader + shift) % n_);
    }
  }

  void traffic() {
    plan.columns = {"GB/s or ns"};
    plan.needs = "it needs a traffic file";
    std::optional<int> id;
    for (const TrafficLine& line : options_.traffic) {
      if (std::exchange(id, line.id) != line.id) next();
      prototype_ = line.copy;
      add_as_row(line.copy.source, line.copy.destination);
      plan.rows.back() = text(line.id, ": ", plan.rows.back());
    }
  }

  CasePlan plan{{}, {}, {}, "it needs 2 ranks or more"};

 private:
  template <class Visit>
  void for_pairs(int count, const Visit& visit) const {
    for (int from = 0; from < count; ++from) {
      for (int to = bidirectional_ ? from : 0; to < count; ++to) {
        if (to != from) visit(from, to);
      }
    }
  }

  // Starts a new measurement.
  Planner& next() {
    plan.measurements.emplace_back();
    return *this;
  }

  // Adds a copy, and in a bidirectional case its reverse, to the current measurement.
  void add(int from, int to, int row, int column) {
    for (int way = 0; way < (bidirectional_ ? 2 : 1); ++way, std::swap(from, to)) {
      prototype_.source = from;
      prototype_.destination = to;
      plan.measurements.back().copies.push_back(prototype_);
      plan.measurements.back().cells.emplace_back(row, column);
    }
  }

  void add_as_row(int from, int to) {
    add(from, to, static_cast<int>(plan.rows.size()), 0);
    plan.rows.push_back(text(from, bidirectional_ ? "<->" : "->", to));
  }

  FabricCopy prototype_;
  bool bidirectional_;
  const CaseOptions& options_;
  int n_;
  std::vector<std::string> rack_names_;
  std::vector<std::vector<int>> racks_;
};

using Definitions = std::map<std::string, Definition>;

// Defines all cases for one direction and method, such as "write_ce".
void define_copies(Definitions& all, const std::string& how, FabricCopy prototype) {
  const std::string dd = "device_to_device_";
  for (const bool both : {false, true}) {
    const char* ways = both ? "bidir_" : "unidir_";
    all[text(dd, ways, how)] = {"pairwise", &Planner::pairwise, prototype, both};
    all[text("gpu_to_rack_", dd, ways, how)] = {"gpu-to-rack", &Planner::gpu_to_rack, prototype,
                                                both};
    all[text("rack_to_rack_", ways, dd, how)] = {"rack-to-rack", &Planner::rack_to_rack, prototype,
                                                 both};
  }
  all[text("bisect_", dd, how)] = {"fabric-stress", &Planner::bisect, prototype};
  all[text(prototype.write ? "all_to_one_" : "all_from_one_", dd, how)] = {
      "all-to-one", &Planner::all_and_one, prototype};
  prototype.source_memory = FabricMemory::egm;
  all["egm_to_device_unidir_" + how] = {"egm", &Planner::pairwise, prototype};
  prototype.destination_memory = FabricMemory::egm;
  all["egm_to_egm_unidir_" + how] = {"egm", &Planner::pairwise, prototype};
}

const Definitions& definitions() {
  static const Definitions table = [] {
    using enum CopyMethod;
    Definitions all;
    for (const bool write : {false, true}) {
      for (const CopyMethod method : {ce, sm}) {
        define_copies(all, text(write ? "write_" : "read_", method == ce ? "ce" : "sm"),
                      {.method = method, .write = write});
      }
    }
    const FabricCopy sum{
        .method = multicast_sum, .write = false, .source_memory = FabricMemory::multicast};
    for (const bool together : {false, true}) {
      const auto plan = together ? &Planner::multicast_all : &Planner::multicast_each;
      const char* who = together ? "all" : "one";
      for (const CopyMethod method : {multicast, multicast_add}) {
        all[text("multicast_", who, "_to_all_mc", method == multicast ? "" : "_red")] = {
            "multicast", plan, {.method = method, .destination_memory = FabricMemory::multicast}};
      }
      all[text("multicast_all_to_", who, "_mc_ld_reduce")] = {"multicast", plan, sum};
    }
    all["latency_device"] = {"latency", &Planner::latency, {.method = latency, .write = false}};
    all["latency_egm"] = {"latency",
                          &Planner::latency,
                          {.method = latency, .write = false, .source_memory = FabricMemory::egm}};
    all["csv_pattern"] = {"csv", &Planner::traffic};
    return all;
  }();
  return table;
}

const Definition& definition_of(const std::string& name) {
  const auto found = definitions().find(name);
  if (found != definitions().end()) return found->second;
  throw InputError(
      text("there is no test case ", detail::in_quotes(name), "; --listTestcases shows them"));
}

}  // namespace

const std::vector<FabricCase>& fabric_cases() {
  static const std::vector<FabricCase> list = [] {
    std::vector<FabricCase> all;
    for (const auto& [name, definition] : definitions()) all.push_back({name, definition.suite});
    return all;
  }();
  return list;
}

std::vector<std::string> select_cases(const std::vector<std::string>& suites,
                                      const std::vector<std::string>& names) {
  for (const std::string& name : names) definition_of(name);
  for (const std::string& suite : suites) {
    if (std::ranges::count(fabric_cases(), suite, &FabricCase::suite) > 0) continue;
    throw InputError(
        text("there is no suite ", detail::in_quotes(suite), "; --listTestcases shows them"));
  }
  std::vector<std::string> selected;
  for (const auto& [name, suite] : fabric_cases()) {
    if ((suites.empty() && names.empty()) ||
        std::ranges::count(names, name) + std::ranges::count(suites, suite) > 0)
      selected.push_back(name);
  }
  return selected;
}

CasePlan detail::plan_case(const std::string& name, const std::vector<std::string>& racks,
                           const CaseOptions& options) {
  if (options.samples < 1) throw InputError("a rack must be sampled at least once");
  const Definition& definition = definition_of(name);
  Planner planner(definition, racks, options);
  (planner.*definition.plan)();
  if (!planner.plan.measurements.empty()) planner.plan.needs.clear();
  return std::move(planner.plan);
}

}  // namespace cementite
