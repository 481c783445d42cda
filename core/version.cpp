// The build defines CEMENTITE_VERSION.

#include "cementite/core/version.hpp"

namespace cementite {

const char* library_version() { return CEMENTITE_VERSION; }

}  // namespace cementite
