#pragma once

// Loads, initialises and calls PETSc. PETSc depends on about a hundred shared libraries, so it is
// loaded on first use: its headers give the types of its functions, and dlsym their addresses.

#include <petscksp.h>

#include <utility>

#include "cementite/parallel/communicator.hpp"

/// The address of one of PETSc's functions or variables.
#define CEMENTITE_PETSC_ADDRESS(name) \
  reinterpret_cast<decltype(&::name)>(::cementite::detail::petsc::find_symbol(#name))

/// Calls a function of PETSc, and throws if it fails.
#define CEMENTITE_PETSC(name, ...) \
  ::cementite::detail::petsc::check(CEMENTITE_PETSC_ADDRESS(name)(__VA_ARGS__), #name)

namespace cementite::detail::petsc {

/// Looks up a symbol of PETSc. Throws an InputError if PETSc cannot be loaded, and an Error if it
/// lacks the symbol.
void* find_symbol(const char* name);

/// If `code` is not zero, throws PETSc's message as a MemoryError, a SolverError, an InputError or
/// a plain Error, depending on the code.
void check(PetscErrorCode code, const char* function);

/// The scope in which PETSc may be called. Within it, PETSC_COMM_WORLD is the communicator of
/// `ranks`, and PETSc prints no errors, but leaves them for `check` to throw. Unless the program
/// has initialised PETSc, the first session does so, and PETSc is then finalised at exit.
class Session {
 public:
  explicit Session(const Communicator& ranks);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  [[nodiscard]] MPI_Comm comm() const { return comm_; }

 private:
  Communicator ranks_;
  MPI_Comm comm_;
  MPI_Comm* world_;
  MPI_Comm old_world_;
  decltype(&PetscPopErrorHandler) pop_handler_;
};

/// Owns a PETSc object, such as a Mat or a Vec. It must not outlive the Session.
template <class Handle>
class Owned {
 public:
  using Destroy = PetscErrorCode (*)(Handle*);

  explicit Owned(Destroy destroy) : destroy_(destroy) {}
  Owned(Owned&& other) noexcept
      : handle_(std::exchange(other.handle_, nullptr)), destroy_(other.destroy_) {}
  Owned& operator=(Owned&&) = delete;
  ~Owned() {
    if (handle_ != nullptr) (void)destroy_(&handle_);
  }

  /// The output argument for the PETSc function that creates the object.
  Handle* out() { return &handle_; }

  operator Handle() const { return handle_; }
  [[nodiscard]] PetscObject object() const { return reinterpret_cast<PetscObject>(handle_); }

 private:
  Handle handle_ = nullptr;
  Destroy destroy_;
};

}  // namespace cementite::detail::petsc
