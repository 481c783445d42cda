#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace cementite {

/// The root of all that Cementite throws. Messages give the value, the place and the cure.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file, an argument or a mesh that cannot be used as it is.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A system that is singular, or a solve that did not converge.
class SolverError : public Error {
 public:
  using Error::Error;
};

/// An allocation that the host or the device could not serve.
class MemoryError : public Error {
 public:
  using Error::Error;
};

/// A call of MPI that failed.
class MpiError : public Error {
 public:
  using Error::Error;
};

/// A call of CUDA or of one of its libraries that failed.
class GpuError : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// Streams its arguments into one string.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

}  // namespace detail
}  // namespace cementite
