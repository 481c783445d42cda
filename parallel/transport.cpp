// Parses the options of a run from text and from the environment.

#include "cementite/parallel/transport.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "cementite/core/error.hpp"

namespace cementite {
namespace {

using detail::text;

// In the order of HaloTransport.
constexpr std::array names = {"auto",        "staged", "mapped", "peer_copy",
                              "peer_access", "ipc",    "gpu_mpi"};

constexpr std::size_t most_devices = 256;

bool parse_switch(std::string_view word) {
  if (word == "0" || word == "1") return word == "1";
  throw InputError(text("'", word, "' is neither 0 nor 1"));
}

template <class Value, class Parse>
void read_variable(const char* variable, Value& value, const Parse& parse) {
  const char* word = std::getenv(variable);
  if (word == nullptr || *word == '\0') return;
  try {
    value = parse(word);
  } catch (const InputError& error) {
    throw InputError(text(variable, ": ", error.what()));
  }
}

}  // namespace

std::string name(HaloTransport transport) { return names.at(static_cast<int>(transport)); }

HaloTransport parse_transport(std::string_view word) {
  const auto* found = std::ranges::find(names, word);
  if (found != names.end()) return static_cast<HaloTransport>(found - names.begin());
  throw InputError(text("there is no transport '", word, "'; use auto, staged, mapped, peer_copy, ",
                        "peer_access, ipc or gpu_mpi"));
}

std::vector<int> parse_devices(std::string_view list) {
  std::vector<int> devices;
  for (std::size_t first = 0; first <= list.size();) {
    const std::size_t end = std::min(list.find(',', first), list.size());
    int id = -1;
    const auto result = std::from_chars(list.data() + first, list.data() + end, id);
    if (result.ptr != list.data() + end || id < 0 || devices.size() == most_devices) {
      throw InputError(text("'", list, "' is no list of devices; give up to ", most_devices,
                            " numbers from 0, as in 0,1"));
    }
    devices.push_back(id);
    first = end + 1;
  }
  return devices;
}

RunOptions RunOptions::from_environment() {
  RunOptions options;
  read_variable("CEMENTITE_DEVICES", options.devices, parse_devices);
  read_variable("CEMENTITE_TRANSPORT", options.transport, parse_transport);
  read_variable("CEMENTITE_REQUIRE_TRANSPORT", options.require_transport, parse_switch);
  read_variable("CEMENTITE_GPU_AWARE_MPI", options.gpu_aware_mpi, parse_switch);
  return options;
}

}  // namespace cementite
