#pragma once

// Finds a routine that is differentiated at a copy of the vector that Newton's method changes.

#include <optional>

#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/linalg/routine_checks/assembly_observer.hpp"

namespace cementite::detail {

/// Another vector than u is right if the user's function keeps it up to date, or makes r depend on
/// u in some other way. So the check refuses only a vector that stays the same while u moves, and
/// only if r then does not change as K says. It costs nothing unless there is such a routine.
template <class T>
class StaleVectorCheck {
 public:
  StaleVectorCheck(const CsrMatrix<T>& K, const Vector<T>& r, const Vector<T>& u)
      : K_(&K), r_(&r), u_(&u) {}

  /// Call it whenever r may change for another reason than u, such as a new load.
  void forget() {
    last_.reset();
    has_probed_ = false;
  }

  /// Call these before, during and after the user's function. `end` throws an InputError. If u has
  /// moved where K is singular, which proves nothing, it returns a change of u to assemble at.
  void begin();
  void observe(const ObservedAssembly& assembly);
  [[nodiscard]] std::optional<Vector<T>> end();

 private:
  struct Snapshot {
    GlobalIndex others;
    CsrMatrix<T> K;
    Vector<T> r, u;
  };

  const CsrMatrix<T>* K_;
  const Vector<T>*r_, *u_;
  std::optional<GlobalIndex> others_;  // the checksum of the other vectors, if there are any
  bool has_own_residual_ = false;      // whether a routine has assembled a vector alone from u
  bool has_probed_ = false;
  std::optional<Snapshot> last_;
};

}  // namespace cementite::detail
