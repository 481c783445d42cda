// GemmContext forwards to its GemmWorkspace. The constructor that takes a Context needs Kokkos, so
// it is in parallel/context.cpp.

#include "cementite/parallel/dense/gemm_context.hpp"

#include <array>

#include "cementite/parallel/dense/detail/workspace.hpp"

namespace cementite {

std::string_view name(GemmPath path) {
  return std::array{"auto", "ring", "reduce", "local"}.at(static_cast<int>(path));
}

GemmContext::GemmContext(Processor processor, GemmOptions options)
    : GemmContext(std::make_unique<detail::GemmWorkspace>(
          processor == Processor::gpu ? detail::make_gpu_engine(std::nullopt, nullptr)
                                      : std::make_unique<detail::HostEngine>(),
          std::move(options),
          processor == Processor::gpu ? RunOptions::from_environment() : RunOptions{})) {}

GemmContext::GemmContext(std::unique_ptr<detail::GemmWorkspace> workspace)
    : workspace_(std::move(workspace)) {}

GemmContext::GemmContext(GemmContext&&) noexcept = default;
GemmContext& GemmContext::operator=(GemmContext&&) noexcept = default;
GemmContext::~GemmContext() = default;

Processor GemmContext::processor() const {
  return workspace_->engine().has_own_memory() ? Processor::gpu : Processor::host;
}

const GemmOptions& GemmContext::options() const { return workspace_->options(); }
void GemmContext::set_options(GemmOptions options) { workspace_->set_options(std::move(options)); }
const GemmReport& GemmContext::report() const { return workspace_->report; }
const GemmMemory& GemmContext::memory() const { return workspace_->memory(); }

}  // namespace cementite
