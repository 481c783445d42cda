// Routines that hold host memory, and the table that cures them.

#include <array>
#include <iostream>

#include "cementite/parallel/runtime/address_faults.hpp"
#include "views/square.hpp"

namespace cementite::test {

// nvcc refuses a KOKKOS_LAMBDA in a test's body, which is a private member.
namespace host_memory {

template <class Values>
double norm_of_captured(const SquareDofs& dofs, const Values& values) {
  return l2_error(
      dofs, allocate_vector(dofs), KOKKOS_LAMBDA(const Vec<2>&) { return values[1]; });
}

void read_in_own_kernel(const double* values, Vector<double>& u) {
  const auto to = u.view();
  Kokkos::parallel_for(
      "read", Kokkos::RangePolicy<>(u.context().space(), 0, 1),
      KOKKOS_LAMBDA(int) { to[0] = values[0]; });
}

}  // namespace host_memory

namespace {

const std::vector<std::string> cure{"host memory", "to_device(ctx, values)", "view()"};

// No compile-time check sees into a class with a constructor. Its member stays on the host, so that
// nvcc takes a std::vector too.
template <class Member>
class OnHost {
 public:
  explicit OnHost(const Member& member) : member_(member) {}
  KOKKOS_FUNCTION OnHost([[maybe_unused]] const OnHost& other) {
#ifndef __CUDA_ARCH__
    ::new (&member_) Member(other.member_);
#endif
  }
  KOKKOS_FUNCTION ~OnHost() {
#ifndef __CUDA_ARCH__
    member_.~Member();
#endif
  }
  KOKKOS_FUNCTION double operator[](int) const { return 1; }

 private:
  union {
    Member member_;
  };
};

struct OfStored {
  OnHost<std::vector<double>> curve;
  KOKKOS_FUNCTION double operator()(double) const { return curve[0]; }
};

TEST(HostMemory, ThatARoutineOwnsIsRefusedOnEveryDevice) {
  const SquareDofs dofs = square();
  const std::vector<double> values{1, 2, 3};
  const OnHost owner(values);
  const SecondEntry<OnHost<std::vector<double>>> integrand{owner};
  const WeightedMass<decltype(integrand)> physics{integrand};
  auto K = allocate_matrix(dofs);
  const PointData<double> data(Assembler{dofs});
  expect_error<InputError>([&] { integrate(dofs, integrand); }, cure);
  expect_error<InputError>([&] { Assembler(dofs).assemble(routine_of(physics), K); }, cure);
  expect_error<InputError>([&] { MatrixFree<double>(dofs, physics); }, cure);
  expect_error<InputError>([&] { host_memory::norm_of_captured(dofs, owner); }, cure);
  expect_error<InputError>(
      [&] { static_cast<void>(L2Projector(dofs.grid()).project(data, OfStored{owner})); }, cure);
  expect_error<InputError>([&] { detail::vectors_read_by([values] { return values[0]; }); }, cure);
  const auto u = allocate_vector(dofs);
  expect_error<InputError>([&] { detail::vectors_read_by([u] { return u.size(); }); }, cure);
}

// The search that a GPU makes, with one array in the part of its memory.
const double* device_array = nullptr;

template <class Routine>
void search_as_on_a_gpu(const Routine& routine) {
  detail::refuse_host_memory(detail::any_routine<true>(routine), [](std::uintptr_t address) {
    return address - reinterpret_cast<std::uintptr_t>(device_array) < 9 * sizeof(double);
  });
}

class Harmless {
 public:
  Harmless(const Vector<double>& u, const void* leftover)
      : array_(u.values()), view_(u.view()), end_(u.values().data() + 9) {
    std::memcpy(static_cast<void*>(&padded_), static_cast<const void*>(&leftover), sizeof leftover);
    padded_.flag = false;
  }

  struct {
    bool flag;
    double number = 1e-300;
  } padded_;
  DeviceArray<double> array_;
  VectorView<const double> view_;
  const double* end_;
  const double* null_ = nullptr;
  std::int64_t integers_[4] = {-2, 5'000'000, std::int64_t{1} << 40, std::int64_t{1} << 46};
};

TEST(HostMemory, PointersAreToldFromAllElse) {
  if (detail::any_routine<true>(0).bytes == nullptr) GTEST_SKIP() << "needs g++ 11 or later";
  const auto u = allocate_vector(square());
  device_array = u.values().data();
  const std::vector<double> on_heap{1, 2};
  const double on_stack[2] = {1, 2};
  const double* pointer = on_heap.data();
  expect_error<InputError>([&] { search_as_on_a_gpu(SecondEntry<const double*>{pointer}); }, cure);
  expect_error<InputError>([&] { search_as_on_a_gpu([pointer] { return *pointer; }); }, cure);
  expect_error<InputError>([&] { search_as_on_a_gpu([&] { return on_stack[0]; }); }, cure);
  EXPECT_NO_THROW(search_as_on_a_gpu(Harmless(u, on_stack)));
}

TEST(HostMemory, APointerIsRefusedOnAGpuAndReadOnACpu) {
  const SquareDofs dofs = square();
  const std::vector<double> values{1, 2, 3};
  const auto in_struct = [&] { return mean(dofs, SecondEntry<const double*>{values.data()}); };
  const auto in_lambda = [&] { return host_memory::norm_of_captured(dofs, values.data()); };
  if (on_gpu) {
    expect_error<InputError>(in_struct, cure);
    expect_error<InputError>(in_lambda, cure);
  } else {
    EXPECT_EQ(in_struct(), 2);
    EXPECT_NEAR(in_lambda(), 4, 1e-13);
  }
}

template <class Values>
void expect_two(const SquareDofs& dofs, const Values& values) {
  EXPECT_EQ(mean(dofs, SecondEntry<Values>{values}), 2);
  EXPECT_NEAR(host_memory::norm_of_captured(dofs, values), 4, 1e-13);
}

TEST(HostMemory, DeviceMemoryPasses) {
  const SquareDofs dofs = square();
  const auto u = constant(dofs, 2);
  expect_two(dofs, u.view());
  expect_two(dofs, u.values());
  expect_two(dofs, u.view().data);
}

TEST(HostMemory, ManagedAndPinnedMemoryPass) {
#ifdef KOKKOS_ENABLE_CUDA
  const SquareDofs dofs = square();
  const Kokkos::View<double*, Kokkos::CudaUVMSpace> managed("managed", 2);
  const Kokkos::View<double*, Kokkos::CudaHostPinnedSpace> pinned("pinned", 2);
  Kokkos::fence();
  managed(1) = pinned(1) = 2;
  expect_two<const double*>(dofs, managed.data());
  expect_two<const double*>(dofs, pinned.data());
#else
  GTEST_SKIP() << "needs a GPU";
#endif
}

TEST(DeviceTables, HoldACopyOfAnyContiguousValues) {
  const SquareDofs dofs = square();
  std::vector<double> values{1, 2, 3};
  const DeviceTable<double> table = to_device(context(), values);
  values[1] = 7;
  EXPECT_EQ(table.size(), 3);
  expect_two(dofs, table);
  const double plain[] = {0, 2};
  expect_two(dofs, to_device(context(), plain));
  expect_two(dofs, to_device(context(), std::array{0.0, 2.0}));
  EXPECT_EQ(to_device(context(), std::vector<Vec<3>>()).size(), 0);
}

bool faulted = false;

void abort_as_kokkos_does() {
  detail::exit_on_address_faults([]() -> const char* { return faulted ? "a fault" : nullptr; });
  std::cerr << "a warning\n";
  faulted = true;
  std::cerr << "Backtrace:\n";
  std::abort();
}

TEST(AddressFaultsDeathTest, EndInAMessageBeforeTheBacktrace) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(abort_as_kokkos_does(), testing::ExitedWithCode(1),
              "^a warning\nerror: [^\n]*a fault[^\n]*to_device[^\n]*\n$");
}

TEST(AddressFaultsDeathTest, OnAGpuEndInAMessage) {
  if (!on_gpu) GTEST_SKIP() << "needs a GPU";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto in_routine = [] { mean(square(), SecondEntry<const double*>{nullptr}); };
  const auto in_own_kernel = [] {
    auto u = allocate_vector(square());
    host_memory::read_in_own_kernel(nullptr, u);
    norm(u);
  };
  const char* message = "^error: [^\n]*bad address[^\n]*to_device[^\n]*\n$";
  EXPECT_EXIT(in_routine(), testing::ExitedWithCode(1), message);
  EXPECT_EXIT(in_own_kernel(), testing::ExitedWithCode(1), message);
}

}  // namespace
}  // namespace cementite::test
