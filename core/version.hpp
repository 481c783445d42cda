#pragma once

// The version of the library.

namespace cementite {

/// Returns the release of the linked library, such as "0.1.0".
const char* library_version();

}  // namespace cementite
