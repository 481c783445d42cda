#pragma once

// Loads PETSc, starts it and calls it. PETSc brings a hundred shared libraries, so it is loaded on
// first use: its headers give us the types of its functions, and dlsym their addresses.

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

void* find_symbol(const char* name);

/// Throws PETSc's message as a MemoryError, a SolverError, an InputError or else an Error.
void check(PetscErrorCode code, const char* function);

/// While one lives, PETSc runs, and its errors are silent but for `check`. The first starts PETSc
/// unless the program has, and if it did, PETSc ends with the program.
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

/// Owns a Mat, a Vec or the like. It must not outlive the session.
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

  /// For the function that creates the object.
  Handle* out() { return &handle_; }

  operator Handle() const { return handle_; }
  [[nodiscard]] PetscObject object() const { return reinterpret_cast<PetscObject>(handle_); }

 private:
  Handle handle_ = nullptr;
  Destroy destroy_;
};

}  // namespace cementite::detail::petsc
