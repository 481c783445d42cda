#pragma once

// Turns an exception on any rank into one error message and an exit status.

#include <functional>

namespace cementite::detail {

/// Runs `work` on each launched rank, and returns the exit status. It is 0 on success, or 1 if
/// `work` threw. Only one of the ranks that fail prints its message.
int report_failures(const std::function<void()>& work);

}  // namespace cementite::detail
