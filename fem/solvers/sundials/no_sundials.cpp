// Replaces ida.cpp in a build without SUNDIALS.

#include "cementite/fem/solvers/bdf.hpp"
#include "cementite/fem/solvers/sundials/ida.hpp"

namespace cementite {

bool has_sundials() { return false; }

namespace detail {

struct Ida::State {};

// Bdf refuses such a build before it gets here.
Ida::Ida(Problem, double, const Vector<double>&, int, double) { throw Error("no SUNDIALS"); }
Ida::~Ida() = default;
bool Ida::step(double, double, double) { throw Error("no SUNDIALS"); }

}  // namespace detail
}  // namespace cementite
