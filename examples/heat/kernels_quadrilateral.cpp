#include "kernels.hpp"

namespace heat {

template std::unique_ptr<Discretization> discretize<cementite::Quadrilateral>(
    const cementite::GridBase&, int);

}  // namespace heat
