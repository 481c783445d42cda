#pragma once

// The exceptions that the library throws.

#include <sstream>
#include <stdexcept>
#include <string>

namespace cementite {

/// The base class of Cementite's exceptions. A message gives the offending value, where it
/// occurred, and what to do about it.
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

/// An allocation that the host or the device could not satisfy.
class MemoryError : public Error {
 public:
  using Error::Error;
};

/// A failed MPI call.
class MpiError : public Error {
 public:
  using Error::Error;
};

/// A failed call to CUDA or to one of its libraries.
class GpuError : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// Concatenates the arguments, each formatted by operator<<.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

}  // namespace detail
}  // namespace cementite
