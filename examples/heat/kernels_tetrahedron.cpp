#include "kernels.hpp"

namespace heat {

template std::unique_ptr<Discretization> discretize<cementite::Tetrahedron>(
    const cementite::GridBase&, int);

}  // namespace heat
