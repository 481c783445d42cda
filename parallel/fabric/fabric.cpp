// Sets up the fabric test's hardware, routes and buffers, and runs measurements on them.

#include "cementite/parallel/fabric/fabric.hpp"

#include "cementite/core/error.hpp"
#include "cementite/parallel/binding/rank_binding.hpp"
#include "cementite/parallel/fabric/detail/measurement.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using namespace detail;

bool finds_a_gpu() {
  try {
    return Device::count() > 0;
  } catch (const GpuError&) {
    return false;
  }
}

// Falls back to host memory only if no rank has a GPU. A rank without a GPU among ranks that have
// one is a fault that the test must report.
std::unique_ptr<Hardware> make_hardware(const Communicator& ranks, const FabricOptions& options) {
  apply_plan_from_environment(ranks);
  const bool gpus = on_any_rank(ranks, !options.host && finds_a_gpu());
  std::unique_ptr<Hardware> hardware;
  agree_on_errors(ranks, [&] {
    hardware = gpus ? make_gpu_hardware(choose_gpu(ranks, options.parts).value_or(0))
                    : make_host_hardware();
  });
  return hardware;
}

void check_options(const FabricOptions& options, int n_ranks) {
  if (!options.racks.empty() && std::ssize(options.racks) != n_ranks) {
    throw InputError(
        text(options.racks.size(), " racks are given for ", n_ranks, " ranks; give one for each"));
  }
  for (const auto& fault : {options.corrupt, options.slow}) {
    if (!fault) continue;
    check_copies({{fault->source, fault->destination}}, n_ranks);
    if (!(fault->amount >= 0)) throw InputError("the amount of a fault must not be negative");
  }
  if (options.slow && options.slow->amount > 1)
    throw InputError("a link can be slowed by at most 1 s");
}

}  // namespace

struct Fabric::State {
  State(const Communicator& all, FabricOptions given)
      : ranks(all),
        options(std::move(given)),
        hardware(make_hardware(all, options)),
        shared_gpu(gather_identities()),
        routes(all, *hardware, options, shared_gpu),
        buffers(all, *hardware, routes.nodes(), options.buffers == BufferStrategy::cudapool) {
    notes.insert(notes.end(), routes.passed_over().begin(), routes.passed_over().end());
    // Processes are time-sliced on a shared GPU, so a gate kernel must not spin there while it
    // waits for another process.
    if (shared_gpu) options.gate = false;
  }

  // Gathers every rank's host, GPU and rack. Returns whether two ranks share a GPU.
  bool gather_identities() {
    check_options(options, ranks.size());
    const Identity own = hardware->identity();
    if (!own.versions.empty()) notes.push_back(own.versions);
    const std::string rack = !options.racks.empty() ? options.racks[ranks.rank()]
                             : own.chassis.empty()  ? this_host()
                                                    : own.chassis;
    Packet packet;
    for (const std::string& word : {this_host(), own.name, rack}) packet.put(word);
    packet.put(own.uuid);
    packet.bytes = gather_to_all(ranks, std::move(packet.bytes));
    std::set<Uuid> gpus;
    while (!packet.at_end()) {
      members.push_back(
          {packet.take<std::string>(), packet.take<std::string>(), packet.take<std::string>()});
      gpus.insert(packet.take<Uuid>());
    }
    return hardware->is_gpu() && gpus.size() < members.size();
  }

  Communicator ranks;
  FabricOptions options;
  std::vector<FabricRank> members;
  std::vector<std::string> notes;
  std::unique_ptr<Hardware> hardware;
  bool shared_gpu;
  Routes routes;
  Buffers buffers;
  std::uint32_t last_seed = 0;
};

Fabric::Fabric(const Communicator& ranks, const FabricOptions& options)
    : state_(std::make_unique<State>(ranks, options)) {}

Fabric::~Fabric() = default;

const std::vector<FabricRank>& Fabric::ranks() const { return state_->members; }
bool Fabric::shares_a_gpu() const { return state_->shared_gpu; }
const std::vector<std::string>& Fabric::notes() const { return state_->notes; }

std::string Fabric::why_unsupported(const std::vector<FabricCopy>& copies) const {
  check_copies(copies, state_->ranks.size());
  for (const FabricCopy& copy : copies) {
    if (std::string why = state_->routes.why_unsupported(copy); !why.empty()) return why;
  }
  return {};
}

std::vector<CopyResult> Fabric::measure(const std::vector<FabricCopy>& copies) {
  State& own = *state_;
  if (const std::string why = why_unsupported(copies); !why.empty())
    throw InputError("cannot make these copies: " + why);
  std::vector<CopyResult> results;
  try {
    results = detail::measure(
        {own.ranks, own.options, *own.hardware, own.routes, own.buffers, own.last_seed}, copies);
  } catch (const MemoryError& error) {
    release();
    throw MemoryError(text(error.what(), "; take smaller buffers"));
  } catch (const Error&) {
    release();  // all ranks have thrown, so this collective call is safe, unlike in a destructor
    throw;
  }
  if (own.options.buffers != BufferStrategy::reuse) release();
  return results;
}

void Fabric::release() { state_->buffers.release(); }

}  // namespace cementite
