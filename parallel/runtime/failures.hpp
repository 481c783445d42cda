#pragma once

#include <functional>

namespace cementite::detail {

/// Runs `work` on each rank that was launched, and returns the exit status: 0, or 1 after one rank
/// has printed an exception's message.
int report_failures(const std::function<void()>& work);

}  // namespace cementite::detail
