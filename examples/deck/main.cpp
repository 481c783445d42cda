// The deck command: runs the job of a CalculiX or Abaqus deck.

#include <iostream>

#include "command/launch.hpp"
#include "deck/job.hpp"

int main(int argc, char** argv) {
  using namespace cementite;
  std::optional<deck::Options> options;
  if (const auto status = command::parse_once(
          [&] { return (options = deck::parse_options(argc, argv)).has_value(); })) {
    return *status;
  }
  const Communicator ranks = Communicator::launched();
  // CUDA takes about 10 ms to open each of its hardware queues, and one part needs just two.
  if (on_gpu && ranks.size() == 1 && options->parts.devices.size() < 2)
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", 0);
  std::optional<deck::Model> model;
  try {
    agree_on_errors(ranks, [&] {
      while_gpus_start([&] { model.emplace(deck::read_model(options->input)); }, options->parts);
    });
  } catch (const std::exception& error) {
    report_failure(ranks, error.what());
    return 1;
  }
  for (const std::string& note : model->notes) {
    if (ranks.rank() == 0) std::cerr << "note: " << note << '\n';
  }
  int program_name_only = 1;  // Kokkos must not take our arguments for its own
  return run(program_name_only, argv, options->parts,
             [&](Context& context) { deck::run_job(context, *model, *options); });
}
