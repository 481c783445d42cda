#include "cementite/parallel/dense/gemm_context.hpp"

#include <array>

#include "cementite/parallel/dense/detail/workshop.hpp"

namespace cementite {

std::string_view name(GemmPath path) {
  return std::array{"auto", "ring", "reduce", "local"}.at(static_cast<int>(path));
}

GemmContext::GemmContext(Processor processor, GemmOptions options)
    : GemmContext(std::make_unique<detail::Workshop>(
          processor == Processor::gpu ? detail::make_gpu_engine(std::nullopt, nullptr)
                                      : std::make_unique<detail::HostEngine>(),
          std::move(options),
          processor == Processor::gpu ? RunOptions::from_environment() : RunOptions{})) {}

GemmContext::GemmContext(std::unique_ptr<detail::Workshop> workshop)
    : workshop_(std::move(workshop)) {}

GemmContext::GemmContext(GemmContext&&) noexcept = default;
GemmContext& GemmContext::operator=(GemmContext&&) noexcept = default;
GemmContext::~GemmContext() = default;

Processor GemmContext::processor() const {
  return workshop_->engine().has_own_memory() ? Processor::gpu : Processor::host;
}

const GemmOptions& GemmContext::options() const { return workshop_->options(); }
void GemmContext::set_options(GemmOptions options) { workshop_->set_options(std::move(options)); }
const GemmReport& GemmContext::report() const { return workshop_->report; }
const GemmMemory& GemmContext::memory() const { return workshop_->memory(); }

}  // namespace cementite
