#include "cementite/parallel/context.hpp"

#include <cstdlib>
#include <iostream>
#include <new>
#include <optional>

#include "cementite/parallel/index_map.hpp"
#include "cementite/parallel/runtime/root_only_stdout.hpp"
#include "support/test.hpp"

namespace cementite {
namespace {

// The exit status, and what went to stderr.
std::pair<int, std::string> run_driver(const std::function<void(Context&)>& driver) {
  char name[] = "driver";
  char* argv[] = {name, nullptr};
  int argc = 1;
  testing::internal::CaptureStderr();
  const int status = run(argc, argv, driver);
  return {status, testing::internal::GetCapturedStderr()};
}

TEST(Run, TurnsExceptionsIntoAStatusAndAMessage) {
  using Outcome = std::pair<int, std::string>;
  test::context();
  int calls = 0;
  EXPECT_EQ(run_driver([&](Context&) { ++calls; }), Outcome(0, ""));
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(run_driver([](Context&) { throw InputError("no such set"); }),
            Outcome(1, "error: no such set\n"));
  const Outcome starved = run_driver([](Context&) { throw std::bad_alloc(); });
  EXPECT_EQ(starved.first, 1);
  EXPECT_TRUE(starved.second.starts_with("error: out of host memory"));
}

TEST(Run, AStreamThatADriverCopiedServesAfterIt) {
  std::FILE* file = nullptr;
  std::ostream stream(nullptr);
  testing::internal::CaptureStdout();
  {
    const detail::RootOnlyStdout voice;
    file = stdout;
    stream.rdbuf(std::cout.rdbuf());
  }
  std::fputs("from C, ", file);
  stream << "from C++" << std::flush;
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "from C, from C++");
}

TEST(Context, NamesItsBackEnd) {
  EXPECT_TRUE(test::context().device_name().starts_with(ExecutionSpace::name()));
}

TEST(IndexMap, OnePartOwnsAll) {
  const IndexMap map(test::context(), 7);
  EXPECT_EQ(map.communicator().size(), 1);
  EXPECT_EQ(map.n_local(), 7);
  EXPECT_EQ(map.n_global(), 7);
  EXPECT_EQ(map.first_owned(), 0);
}

// Kokkos starts once in a process, so each of these runs in a new one.
class Lifetime : public testing::Test {
 protected:
  Lifetime() { testing::FLAGS_gtest_death_test_style = "threadsafe"; }
};

void outlive_the_first_context() {
  std::optional<Context> first(std::in_place);
  std::optional<IndexMap> map(std::in_place, Context(), 1);
  first.reset();
  const bool kept = Kokkos::is_initialized();
  map.reset();
  const bool ended = !Kokkos::is_initialized();
  const auto [status, message] = run_driver([](Context&) {});
  std::exit(kept && ended && status == 1 && message.find("twice") != std::string::npos ? 0 : 1);
}

TEST_F(Lifetime, Trap12KokkosEndsWithTheLastContext) {
  EXPECT_EXIT(outlive_the_first_context(), testing::ExitedWithCode(0), "");
}

void start_kokkos_first() {
  Kokkos::initialize();
  Context().fence();
  Context().fence();
  if (!Kokkos::is_initialized()) std::exit(1);
  Kokkos::finalize();
  std::exit(0);
}

TEST_F(Lifetime, Trap12AProgramMayRunKokkosItself) {
  EXPECT_EXIT(start_kokkos_first(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace cementite
