#include <optional>

#include "cementite/parallel/context.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {
std::optional<Context> shared_context;
}

// Made on first use, so that a GPU build can list its tests on a machine with no GPU.
const Context& context() {
  if (!shared_context) shared_context.emplace(Communicator());
  return *shared_context;
}

}  // namespace cementite::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  cementite::test::shared_context.reset();
  return status;
}
