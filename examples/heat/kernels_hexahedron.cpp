#include "kernels.hpp"

namespace heat {

template std::unique_ptr<Discretization> discretize<cementite::Hexahedron>(
    const cementite::GridBase&, int);

}  // namespace heat
