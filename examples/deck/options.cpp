#include "deck/options.hpp"

#include "command/command_line.hpp"

namespace deck {

std::optional<Options> parse_options(int argc, char** argv) {
  command::CommandLine line(
      "deck", "Runs the job of a CalculiX or Abaqus deck: deck JOB.inp, or deck -i JOB.",
      "It writes JOB.dat, JOB.frd and, for ParaView, JOB.pvd, in the current directory.");
  line.declare("Job", "-i,--input", "JOB", "The deck, with or without its .inp");
  line.declare_flag("Job", "--no-paraview", "Write only JOB.dat and JOB.frd");
  line.declare("Parts", "--devices", "LIST", "The GPUs to use, such as 0,1");
  // A bare name is the deck.
  std::string option = "--input";
  std::vector<char*> words{argv[0]};
  for (int k = 1; k < argc; ++k) {
    const std::string_view before = argv[k - 1];
    if (argv[k][0] != '-' && before != "-i" && before != option && before != "--devices")
      words.push_back(option.data());
    words.push_back(argv[k]);
  }
  if (!line.parse(static_cast<int>(words.size()), words.data())) return std::nullopt;
  const std::vector<command::Argument> inputs = line.all("--input");
  if (inputs.size() != 1) throw cementite::InputError("give one deck, as in: deck JOB.inp");
  Options options{inputs[0].value, "", !line.has("--no-paraview"),
                  cementite::RunOptions::from_environment()};
  if (options.input.extension() != ".inp" && options.input.extension() != ".INP")
    options.input += ".inp";
  options.job = options.input.stem().string();
  if (const auto devices = line.last("--devices"))
    options.parts.devices = cementite::parse_devices(devices->value);
  return options;
}

}  // namespace deck
