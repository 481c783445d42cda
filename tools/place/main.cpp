// cementite-place: reads or makes a plan of where ranks run, and writes it for people and
// launchers.

#include <iostream>

#include "cementite/parallel/placement/plan.hpp"
#include "command/launch.hpp"
#include "command/options.hpp"

namespace {

using namespace cementite;
using command::Argument;
using command::CommandLine;
using command::text;

void declare_options(CommandLine& line) {
  line.declare("PlacementPlan", "--erf", "FILE",
               "An Explicit Resource File; without it, each rank gets cores near its GPU");
  line.declare("PlacementPlan", "--ranks-per-host", "N", "Without --erf (one for each GPU)");
  line.declare("Cluster", "--node", "summit|dgx|here|FILE.xml", "The kind of node (here)");
  line.declare("Cluster", "--smt", "N", "The threads of each core that are on (all)");
  line.declare("Cluster", "--hosts", "A,B", "The hosts, in order, also as node[01-03] (this one)");
  line.declare("Output", "--format", "NAME", "table, tsv, erf, slurm or rankfile (table)");
  line.declare("Output", "--indexing", "logical|physical",
               "Of the cpus in the format erf (logical)");
  line.declare("Output", "--gpu-bind", "slurm|none",
               "Whether the format slurm binds GPUs, or ranks choose (slurm)");
  line.declare("In place of a plan", "--to-physical", "N[,N...]", "Convert logical cpu indices");
  line.declare("In place of a plan", "--to-logical", "N[,N...]", "Convert physical ones");
  line.declare_flag("In place of a plan", "--report",
                    "Print each rank's host and real binding; start it as you would your program");
}

std::string choice(const CommandLine& line, const std::string& option, const std::string& words) {
  const std::vector<std::string> known = command::split(words, '|');
  const auto use = line.last(option);
  if (use && std::ranges::count(known, use->value) == 0) use->reject("expected " + words);
  return use ? use->value : known[0];
}

std::string value_or(const CommandLine& line, const std::string& option,
                     const std::string& fallback) {
  return line.last(option).value_or(Argument{option, fallback}).value;
}

std::string convert(const Cluster& cluster, const Argument& use) {
  std::string list;
  for (const int index : use.numbers<int>(use.value)) {
    const NodeLayout& node = cluster.node();
    const auto other = use.option == "--to-logical" ? node.to_logical(index, cluster.smt())
                                                    : node.to_physical(index, cluster.smt());
    if (!other)
      use.reject(text("cpu ", index, " is absent, isolated, or off at SMT level ", cluster.smt()));
    list += text(list.empty() ? "" : ",", *other);
  }
  return list + '\n';
}

std::string report_bindings(const Communicator& ranks) {
  apply_plan_from_environment(ranks);
  return ranks.concatenate(
      text(ranks.rank(), '\t', this_host(), '\t', to_string(real_binding()), '\n'));
}

PlacementPlan make_plan(const CommandLine& line, const Cluster& cluster) {
  const auto erf = line.last("--erf");
  if (!erf) return plan_near_gpus(cluster, command::read_count(line, "--ranks-per-host", 1));
  if (const auto use = line.last("--ranks-per-host")) use->reject("leave it or --erf out");
  std::vector<std::string> warnings;
  const PlacementPlan plan = read_erf(erf->value, cluster, &warnings);
  for (const std::string& warning : warnings) std::cerr << "warning: " << warning << '\n';
  return plan;
}

std::string answer(const CommandLine& line, const Communicator& ranks) {
  if (line.has("--report")) return report_bindings(ranks);
  const std::string format = choice(line, "--format", "table|tsv|erf|slurm|rankfile");
  const bool logical = choice(line, "--indexing", "logical|physical") == "logical";
  const bool bind_gpus = choice(line, "--gpu-bind", "slurm|none") == "slurm";
  const Cluster cluster(NodeLayout::named(value_or(line, "--node", "here")),
                        parse_hosts(value_or(line, "--hosts", this_host())),
                        command::read_count(line, "--smt", 1).value_or(0));
  std::string converted;
  for (const char* option : {"--to-physical", "--to-logical"}) {
    for (const Argument& use : line.all(option)) converted += convert(cluster, use);
  }
  if (!converted.empty()) return converted;
  const PlacementPlan plan = make_plan(line, cluster);
  if (format == "tsv") return to_tsv(plan, cluster);
  if (format == "erf")
    return to_erf(plan, cluster, logical ? CpuIndexing::logical : CpuIndexing::physical);
  if (format == "slurm") return to_slurm(plan, cluster, bind_gpus);
  return format == "rankfile" ? to_rankfile(plan, cluster) : to_table(plan, cluster);
}

}  // namespace

int main(int argc, char** argv) {
  std::optional<CommandLine> line;
  const auto parse = [&] {
    line.emplace("cementite-place", "Plans which cores and GPUs each rank gets.",
                 "A Cementite program applies a plan itself if CEMENTITE_PLAN names its ERF.");
    declare_options(*line);
    return line->parse(argc, argv);
  };
  if (const auto status = command::parse_once(parse)) return *status;
  return run_on_ranks({}, [&](const Communicator& ranks) {
    const std::string result = answer(*line, ranks);
    if (ranks.rank() == 0) command::print(result);
  });
}
