#include "kernels.hpp"

namespace heat {

template std::unique_ptr<Discretization> discretize<cementite::Line>(const cementite::GridBase&,
                                                                     int);
template std::unique_ptr<Discretization> discretize<cementite::Triangle>(const cementite::GridBase&,
                                                                         int);

}  // namespace heat
