// Replaces mumps_factors.cpp in a build without MUMPS.

#include "cementite/core/error.hpp"
#include "cementite/fem/solvers/direct/factors.hpp"

namespace cementite::detail {

std::string objection_to_mumps() {
  return "this build of Cementite has none; install libmumps-dev and libopenmpi-dev, and build "
         "again";
}

std::unique_ptr<Factors> make_mumps_factors(int) { throw InputError(objection_to_mumps()); }

}  // namespace cementite::detail
