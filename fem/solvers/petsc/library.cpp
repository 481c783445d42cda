// Loads PETSc with dlopen, initialises and finalises it, and turns its error codes into exceptions.

#include "cementite/fem/solvers/petsc/library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/solvers/petsc/petsc_request.hpp"
#include "cementite/parallel/runtime/mpi.hpp"

namespace cementite::detail {
namespace {

struct Library {
  void* handle = nullptr;
  std::string objection;  // why loading failed, if `handle` is null
};

// Loads PETSc, and checks that its index width and version match the headers of the build.
Library load() {
  void* handle = dlopen(CEMENTITE_PETSC_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
  void* address = handle != nullptr ? dlsym(handle, "PetscGetVersionNumber") : nullptr;
  if (address == nullptr) {
    return {nullptr,
            text("cannot load PETSc (", dlerror(), "); install petsc-dev, or use another solver")};
  }
  std::size_t width = 0;
  if (void* size_of = dlsym(handle, "PetscDataTypeGetSize")) {
    (void)reinterpret_cast<decltype(&PetscDataTypeGetSize)>(size_of)(PETSC_INT, &width);
  }
  if (width != sizeof(PetscInt)) {
    return {nullptr, text("Cementite was built for a PETSc with indices of ", 8 * sizeof(PetscInt),
                          " bits, but ", CEMENTITE_PETSC_LIBRARY, " has ", 8 * width,
                          "; build again with this PETSc")};
  }
  PetscInt major = 0;
  PetscInt minor = 0;
  (void)reinterpret_cast<decltype(&PetscGetVersionNumber)>(address)(&major, &minor, nullptr,
                                                                    nullptr);
  if (major == PETSC_VERSION_MAJOR && minor == PETSC_VERSION_MINOR) return {handle, ""};
  return {nullptr, text("Cementite was built for PETSc ", PETSC_VERSION_MAJOR, ".",
                        PETSC_VERSION_MINOR, ", but ", CEMENTITE_PETSC_LIBRARY, " is now ", major,
                        ".", minor, "; build again with this petsc-dev")};
}

// The library is never unloaded, since PETSc and its dependencies register exit handlers.
const Library& library() {
  static const Library loaded = load();
  return loaded;
}

char first_message[1024] = "";  // the message of the error that PETSc is propagating

// The error handler. PETSc calls it where an error arises, and again in each function that passes
// the error on. Only the first call has the message.
PetscErrorCode keep_message(MPI_Comm, int, const char*, const char*, PetscErrorCode code,
                            PetscErrorType type, const char* message, void*) {
  if (type == PETSC_ERROR_INITIAL && message != nullptr) {
    std::snprintf(first_message, sizeof first_message, "%s", message);
  }
  return code;
}

// Returns the stored message as one line and clears it. Falls back on the generic text for `code`.
std::string take_message(PetscErrorCode code) {
  const char* kind = nullptr;
  (void)CEMENTITE_PETSC_ADDRESS(PetscErrorMessage)(code, &kind, nullptr);
  std::string message = first_message;
  first_message[0] = '\0';
  std::ranges::replace(message, '\n', ' ');
  message.erase(message.find_last_not_of(" .") + 1);
  if (!message.empty()) return message;
  return kind != nullptr ? kind : text("error ", static_cast<int>(code));
}

// The exit handler. As with MPI, a failing program exits without finalising. PETSc also cannot be
// finalised once the program has finalised MPI.
void end_petsc(int exit_status, void*) {
  if (exit_status != 0 || mpi_has_ended() || *CEMENTITE_PETSC_ADDRESS(PetscFinalizeCalled)) return;
  (void)CEMENTITE_PETSC_ADDRESS(PetscFinalize)();
}

void start_petsc() {
  static bool tried = false;
  if (*CEMENTITE_PETSC_ADDRESS(PetscInitializeCalled)) return;
  if (*CEMENTITE_PETSC_ADDRESS(PetscFinalizeCalled)) {
    throw Error("the program has ended PETSc; call PetscFinalize after the last solve");
  }
  // The arguments are static because PETSc keeps pointers to them. PETSc's report of unread options
  // is turned off, since each solve makes its own.
  static char words[][20] = {"cementite", "-no_signal_handler", "-options_left", "0"};
  static char* pointers[] = {words[0], words[1], words[2], words[3], nullptr};
  int argc = 4;
  char** argv = pointers;
  // Each process initialises PETSc by itself, since the other processes may never use PETSc.
  *CEMENTITE_PETSC_ADDRESS(PETSC_COMM_WORLD) = MPI_COMM_SELF;
  if (std::exchange(tried, true) ||
      CEMENTITE_PETSC_ADDRESS(PetscInitialize)(&argc, &argv, nullptr, nullptr) != 0) {
    throw InputError("PETSc could not start; check PETSC_OPTIONS and any .petscrc");
  }
  on_exit(end_petsc, nullptr);  // runs before MPI's handler, which was registered earlier
}

}  // namespace

std::string objection_to_petsc() { return library().objection; }

namespace petsc {

void* find_symbol(const char* name) {
  if (library().handle == nullptr) throw InputError(library().objection);
  if (void* address = dlsym(library().handle, name)) return address;
  throw Error(text(CEMENTITE_PETSC_LIBRARY, " lacks ", name, "; use PETSc 3.18 or later"));
}

void check(PetscErrorCode code, const char* function) {
  if (code == 0) return;
  const std::string message = text("PETSc's ", function, " failed: ", take_message(code));
  switch (code) {
    case PETSC_ERR_MEM:
      throw MemoryError(message + "; use a smaller problem or a leaner preconditioner");
    case PETSC_ERR_MAT_LU_ZRPVT:
    case PETSC_ERR_MAT_CH_ZRPVT:
    case PETSC_ERR_CONV_FAILED:
    case PETSC_ERR_NOT_CONVERGED:
    case PETSC_ERR_FP:
      throw SolverError(message);
    case PETSC_ERR_LIB:
    case PETSC_ERR_PLIB:
    case PETSC_ERR_MPI:
    case PETSC_ERR_SYS:
      throw Error(message);
    default:
      throw InputError(message + "; check the options given to PETSc");
  }
}

Session::Session(const Communicator& ranks)
    : ranks_(ranks),
      comm_(comm_of(ranks)),
      world_(CEMENTITE_PETSC_ADDRESS(PETSC_COMM_WORLD)),
      pop_handler_(CEMENTITE_PETSC_ADDRESS(PetscPopErrorHandler)) {
  start_mpi();
  start_petsc();
  CEMENTITE_PETSC(PetscPushErrorHandler, keep_message, nullptr);
  // PETSc reads options files and prints its log on PETSC_COMM_WORLD.
  old_world_ = std::exchange(*world_, comm_);
}

Session::~Session() {
  *world_ = old_world_;
  (void)pop_handler_();
}

}  // namespace petsc
}  // namespace cementite::detail
