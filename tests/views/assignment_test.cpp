// What a view reads after its owner has been assigned, moved, swapped or destroyed.

#include <optional>

#include "views/square.hpp"

namespace cementite::test {
namespace {

struct FirstMatrixEntry {
  MatrixView<const double> K;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point&) const {
    return K.values[K.pattern.find(0, 0)];
  }
};

struct PointValue {
  PointDataView<const double> data;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return data.committed(qp);
  }
};

// Each kind of owner: how to make one that holds a value throughout, and an integrand that reads
// it.
struct Vectors {
  static constexpr const char* other_layout = "another index map";
  const SquareDofs dofs = square();

  [[nodiscard]] Vector<double> make(double value) const { return constant(dofs, value); }
  static FieldValue reader(const Vector<double>& u) { return {u.view()}; }
};

struct Matrices {
  static constexpr const char* other_layout = "another sparsity pattern";
  const SquareDofs dofs = square();
  const std::shared_ptr<const SparsityPattern> pattern = allocate_matrix(dofs).pattern();

  [[nodiscard]] CsrMatrix<double> make(double value) const {
    CsrMatrix<double> K(pattern);
    K.fill(value);
    return K;
  }
  static FirstMatrixEntry reader(const CsrMatrix<double>& K) { return {K.view()}; }
};

struct CellValues {
  static constexpr const char* other_layout = "another grid";
  const SquareDofs dofs = square();

  [[nodiscard]] CellData<double> make(double value) const {
    return CellData<double>(dofs.grid(), value);
  }
  static SecondEntry<CellDataView<const double>> reader(const CellData<double>& k) {
    return {k.view()};
  }
};

struct PointValues {
  static constexpr const char* other_layout = "another grid or quadrature";
  const SquareDofs dofs = square();

  [[nodiscard]] PointData<double> make(double value) const {
    return PointData<double>(Assembler{dofs}, value);
  }
  static PointValue reader(const PointData<double>& data) { return {data.view()}; }
};

template <class Kind>
struct ViewsOf : testing::Test, Kind {
  template <class Reader>
  [[nodiscard]] double read(const Reader& reader) const {
    return mean(this->dofs, reader);
  }

  template <class Reader>
  void expect_refused(const Reader& reader, const std::string& cause) const {
    expect_error<InputError>([&] { static_cast<void>(read(reader)); }, {cause, "view()"});
  }
};

using Kinds = testing::Types<Vectors, Matrices, CellValues, PointValues>;
TYPED_TEST_SUITE(ViewsOf, Kinds);

TYPED_TEST(ViewsOf, ReadWhatIsAssigned) {
  auto u = this->make(1);
  const auto reader = this->reader(u);
  u = this->make(2);
  EXPECT_EQ(this->read(reader), 2);
  if constexpr (std::is_copy_assignable_v<decltype(u)>) {
    const auto other = this->make(3);
    u = other;
    EXPECT_EQ(this->read(reader), 3);
  }
}

TYPED_TEST(ViewsOf, StayWithTheirVariablesInASwap) {
  auto u = this->make(1), v = this->make(2);
  const auto of_u = this->reader(u);
  std::swap(u, v);
  EXPECT_EQ(this->read(of_u), 2);
  EXPECT_EQ(this->read(this->reader(v)), 1);
  std::swap(v, u);
  EXPECT_EQ(this->read(of_u), 1);
  EXPECT_EQ(this->read(this->reader(v)), 2);
  const auto of_v = this->reader(v);
  std::swap(u, v);
  EXPECT_EQ(this->read(of_u), 2);
  EXPECT_EQ(this->read(of_v), 1);
}

TYPED_TEST(ViewsOf, StayWithTheirTimeLevels) {
  auto u = this->make(1), before = this->make(0);
  const auto of_u = this->reader(u);
  before = std::move(u);
  u = this->make(2);
  EXPECT_EQ(this->read(of_u), 2);
  const auto of_before = this->reader(before);
  EXPECT_EQ(this->read(of_before), 1);

  before = std::move(u);
  EXPECT_EQ(this->read(of_before), 2);
  this->expect_refused(of_u, "moved from");
  u = this->make(3);
  EXPECT_EQ(this->read(of_u), 3);
  EXPECT_EQ(this->read(of_before), 2);
}

TYPED_TEST(ViewsOf, FollowAMoveIntoANewObject) {
  std::vector<decltype(this->make(0))> owners;
  owners.push_back(this->make(1));
  const auto reader = this->reader(owners[0]);
  owners.reserve(100);
  owners[0] = this->make(2);
  EXPECT_EQ(this->read(reader), 2);
}

TYPED_TEST(ViewsOf, AreRefusedIfTwoVariablesClaimThem) {
  auto u = this->make(1);
  const auto of_u = this->reader(u);
  const auto w = std::move(u);
  const auto of_w = this->reader(w);
  u = this->make(2);
  this->expect_refused(of_u, "assigned again");
  EXPECT_EQ(this->read(of_w), 1);
  EXPECT_EQ(this->read(this->reader(u)), 2);
}

TYPED_TEST(ViewsOf, SwapAlongWithAStructThatHoldsTheirOwner) {
  struct Problem {
    decltype(TypeParam{}.make(0)) owner;
    decltype(TypeParam::reader(owner)) reader = TypeParam::reader(owner);
  };
  Problem a{this->make(1)}, b{this->make(2)};
  std::swap(a, b);
  a.owner = this->make(3);
  EXPECT_EQ(this->read(a.reader), 3);
  EXPECT_EQ(this->read(b.reader), 1);
}

TYPED_TEST(ViewsOf, AreRefusedAfterAnAssignmentOfAnotherLayout) {
  const TypeParam other{};
  auto u = this->make(1);
  const auto reader = this->reader(u);
  u = other.make(2);
  this->expect_refused(reader, TypeParam::other_layout);
  EXPECT_EQ(mean(other.dofs, this->reader(u)), 2);
}

TYPED_TEST(ViewsOf, KeepTheValuesOfATemporary) {
  const auto reader = this->reader(this->make(1));
  const auto may_reuse_its_memory = this->make(2);
  EXPECT_EQ(this->read(reader), 1);
}

TEST(Views, LetGoOfTheStorageWithTheLastCopy) {
  const SquareDofs dofs = square();
  std::optional<Vector<double>> u = constant(dofs, 1);
  const DeviceArray<double> storage = u->values();
  FieldValue reader{u->view()};
  EXPECT_EQ(mean(dofs, reader), 1);
  u.reset();
  EXPECT_EQ(storage.use_count(), 2);
  reader = {};
  EXPECT_EQ(storage.use_count(), 1);
}

TEST(Views, DoNotSlowASwapOfVectorsThatHaveNone) {
  const SquareDofs dofs = square();
  auto u = constant(dofs, 1), v = constant(dofs, 2);
  const double* storage = u.values().data();
  std::swap(u, v);
  EXPECT_EQ(v.values().data(), storage);
}

TEST(Views, ReadTheResultOfASolve) {
  const SquareDofs dofs = square();
  auto K = allocate_matrix(dofs);
  auto u = constant(dofs, 3);
  auto f = allocate_vector(dofs);
  const FieldValue reader{u.view()};
  const WeightedMass<SecondEntry<VectorView<const double>>> physics{{u.view()}};
  const MatrixFree<double> A(dofs, physics);
  Assembler(dofs).assemble(routine_of(physics), K);
  K.apply(constant(dofs, 5), f);
  u = solve(K, f);
  EXPECT_NEAR(mean(dofs, reader), 5, 1e-7);
  A.apply(constant(dofs, 1), f);
  EXPECT_NEAR(sum(f), 5 * 4, 1e-6);

  u = constant(square(3), 1);
  expect_error<InputError>([&] { A.apply(constant(dofs, 1), f); }, {"another index map"});
  expect_error<InputError>([&] { Assembler(dofs).assemble(routine_of(physics), K); },
                           {"another index map"});
}

// A matrix keeps the address of its values for its products.
TEST(Views, LeaveProductsRightWhenAMatrixTakesItsStorageBack) {
  const Matrices matrices;
  auto K = matrices.make(1);
  const auto view = K.view();
  const auto x = constant(matrices.dofs, 1);
  auto y = x;
  const auto L = std::move(K);
  L.apply(x, y);
  K = matrices.make(2);
  L.apply(x, y);
  EXPECT_EQ(sum(y), L.nnz());
  K.apply(x, y);
  EXPECT_EQ(sum(y), 2 * K.nnz());
  EXPECT_EQ(K.values().data(), view.values);
}

TEST(Views, OfAMultiVectorsColumnsSurviveAssignment) {
  const SquareDofs dofs = square();
  MultiVector X(dofs.map(), 1), Y(dofs.map(), 1);
  const SecondEntry<const double*> reader{X.data()};
  Y.set_column(0, constant(dofs, 2));
  X = std::move(Y);
  EXPECT_EQ(mean(dofs, reader), 2);
}

// It runs in a process of its own, in which this context starts Kokkos.
void outlive_the_context() {
  VectorView<double> view;
  DeviceTable<int> table;
  {
    const Context own{Communicator()};
    view = Vector<double>(std::make_shared<const IndexMap>(own, 3)).view();
    table = to_device(own, std::vector{1, 2});
  }
  view = {};
  const bool alive = Kokkos::is_initialized();
  table = {};
  std::_Exit(alive && !Kokkos::is_initialized() ? 0 : 3);
}

TEST(ViewsDeathTest, KeepKokkosAliveUntilTheyGo) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(outlive_the_context(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace cementite::test
