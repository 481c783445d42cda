#include "options.hpp"

#include <map>

#include "command/launch.hpp"
#include "command/options.hpp"

namespace fabric {
namespace {

using namespace cementite;
using command::CommandLine;
using command::read_count;

void declare_options(CommandLine& line) {
  line.declare("Cases", "-s,--suite", "NAME ...", "Suites to run (all)");
  line.declare("Cases", "-t,--testcase", "NAME ...", "Cases to run, beside those");
  line.declare_flag("Cases", "-l,--listTestcases", "List the suites and their cases");
  line.declare("Cases", "-c,--repeat", "N", "Run each case that often");
  line.declare("Cases", "-d,--duration", "SECONDS", "Run each case for that long");
  line.declare("Cases", "--gpuToRackSamples", "N",
               "GPUs of each rack that a GPU is tried with (5)");
  line.declare("Cases", "--rngKey", "N", "From which they are drawn (a new one)");
  line.declare("Cases", "--csvInputFile", "FILE", "The traffic of csv_pattern");
  line.declare("Copies", "-b,--bufferSize", "MIB", "The size of a copy (512)");
  line.declare("Copies", "-i,--iterations", "N", "Timed copies in a measurement (16)");
  line.declare("Copies", "--latencyIterations", "N", "Loads in a latency, at least 1024 (40000)");
  line.declare("Copies", "-a,--allocatorStrategy", "NAME", "reuse, unique or cudapool (reuse)");
  line.declare_flag("Copies", "--enableProfiling", "No gate kernels, so that profilers work");
  line.declare("Hardware", "--devices", "ID[,ID...]",
               "A rank on each of these GPUs; under mpirun, those that a node's ranks take");
  line.declare("Hardware", "--transport", "NAME",
               "auto, staged, mapped, peer_copy, peer_access, ipc or gpu_mpi (auto)");
  line.declare("Hardware", "--racks", "A,B,...",
               "Each rank's rack (its chassis, or else its host)");
  line.declare_flag("Hardware", "--host", "Measure host memory, even where there is a GPU");
  line.declare_flag("Output", "-r,--richOutput", "Show each sample in place of their median");
  line.declare("Output", "--csvOutputFile", "FILE", "The traffic with its results");
  line.declare_flag("Output", "--json", "Print one JSON object in place of the text");
  line.declare("To test the test", "--corrupt", "FROM,TO,BYTE", "Flip a bit of each such copy");
  line.declare("To test the test", "--slow", "FROM,TO,SECONDS",
               "Delay each iteration of such a copy");
}

std::string list_cases() {
  std::map<std::string, std::string> suites;
  for (const auto& [name, suite] : fabric_cases()) suites[suite] += "  " + name + '\n';
  std::string list;
  for (const auto& [suite, names] : suites) list += command::text(suite, '\n', names);
  return list;
}

std::vector<std::string> names_of(const CommandLine& line, const std::string& option) {
  std::vector<std::string> names;
  for (const auto& use : line.all(option)) {
    for (const std::string& name : command::split(use.value, ',')) names.push_back(name);
  }
  return names;
}

std::optional<FabricOptions::Fault> read_fault(const CommandLine& line, const std::string& option) {
  const auto use = line.last(option);
  if (!use) return std::nullopt;
  const std::vector<std::string> words = command::split(use->value, ',');
  if (words.size() != 3) use->reject("expected two ranks and an amount");
  return {{use->number<int>(words[0]), use->number<int>(words[1]), use->number<double>(words[2])}};
}

void read_hardware(const CommandLine& line, Options& options) {
  FabricOptions& fabric = options.fabric;
  fabric.parts = RunOptions::from_environment();
  if (const auto use = line.last("--devices")) fabric.parts.devices = parse_devices(use->value);
  if (const auto use = line.last("--transport"))
    fabric.parts.transport = parse_transport(use->value);
  if (const auto use = line.last("--allocatorStrategy")) {
    const std::map<std::string, BufferStrategy> known{{"reuse", BufferStrategy::reuse},
                                                      {"unique", BufferStrategy::unique},
                                                      {"cudapool", BufferStrategy::cudapool}};
    if (!known.contains(use->value)) use->reject("expected reuse, unique or cudapool");
    fabric.buffers = known.at(options.buffers = use->value);
  }
  fabric.host = line.has("--host");
  fabric.gate = !line.has("--enableProfiling");
  fabric.racks = names_of(line, "--racks");
  for (const std::string& rack : fabric.racks) {
    if (rack.empty() || rack.find_first_of("\t\r\n") != std::string::npos)
      line.last("--racks")->reject("each rack needs a name of one line, with no tab");
  }
  fabric.corrupt = read_fault(line, "--corrupt");
  fabric.slow = read_fault(line, "--slow");
}

void read_cases(const CommandLine& line, Options& options) {
  CaseOptions& cases = options.cases;
  options.names = select_cases(names_of(line, "--suite"), names_of(line, "--testcase"));
  cases.bytes = static_cast<std::size_t>(read_count(line, "--bufferSize", 1).value_or(512)) << 20;
  cases.iterations = read_count(line, "--iterations", 1).value_or(cases.iterations);
  cases.latency_iterations =
      read_count(line, "--latencyIterations", 1024).value_or(cases.latency_iterations);
  check_copies({{.bytes = cases.bytes},
                {.method = CopyMethod::latency, .iterations = cases.latency_iterations}},
               1);
  cases.samples = read_count(line, "--gpuToRackSamples", 1).value_or(cases.samples);
  cases.rich = line.has("--richOutput");
  if (const auto use = line.last("--rngKey")) options.key = use->number<std::uint64_t>(use->value);
  options.repeat = read_count(line, "--repeat", 1);
  if (const auto use = line.last("--duration")) {
    options.duration = use->number<double>(use->value);
    if (options.repeat) use->reject("leave it or --repeat out");
    if (*options.duration <= 0) use->reject("it must be positive");
  }
  if (const auto use = line.last("--csvInputFile")) options.csv_input = use->value;
  if (const auto use = line.last("--csvOutputFile")) {
    options.csv_output = use->value;
    if (!options.csv_input || std::ranges::count(options.names, "csv_pattern") == 0)
      use->reject("it needs --csvInputFile, and the case csv_pattern");
  }
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  CommandLine line("cementite-fabric",
                   "Measures and verifies copies between GPUs, one for each rank.",
                   "For a big system, start with: -s gpu-to-rack rack-to-rack fabric-stress");
  declare_options(line);
  if (!line.parse(argc, argv)) return std::nullopt;
  if (line.has("--listTestcases")) {
    command::print(list_cases());
    return std::nullopt;
  }
  Options options;
  read_hardware(line, options);
  read_cases(line, options);
  options.json = line.has("--json");
  return options;
}

}  // namespace fabric
