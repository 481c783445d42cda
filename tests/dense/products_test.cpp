// Seeded random products against plain loops, on every machine and with every mix of pointers.

#include <algorithm>
#include <numeric>
#include <random>

#include "cementite/parallel/runtime/network.hpp"
#include "dense/rig.hpp"

namespace cementite::test {
namespace {

using Complex = std::complex<double>;
using Entry = std::function<Complex(int, int)>;
using List = std::vector<int>;

List run_of(int first, int count) {
  List list(count);
  std::iota(list.begin(), list.end(), first);
  return list;
}

// Some rows and columns of a global matrix, with padding behind each column.
struct Operand {
  List rows, columns;
  Entry entry;
  int padding;

  [[nodiscard]] int ld() const {
    return rows.empty() || columns.empty() ? 0 : static_cast<int>(rows.size()) + padding;
  }

  [[nodiscard]] std::vector<Complex> values(const Entry& of) const {
    std::vector<Complex> all(ld() * columns.size(), 77);
    for (std::size_t j = 0; j < columns.size(); ++j) {
      for (std::size_t i = 0; i < rows.size(); ++i) all[i + j * ld()] = of(rows[i], columns[j]);
    }
    return all;
  }
};

Entry with_op(MatrixOp op, const Entry& entry) {
  if (op == MatrixOp::none) return entry;
  return [=](int i, int j) {
    return op == MatrixOp::transpose ? entry(j, i) : std::conj(entry(j, i));
  };
}

// All ranks draw the same numbers.
class Trial {
 public:
  Trial(const Communicator& ranks, GemmContext& context, int seed)
      : ranks_(ranks),
        context_(context),
        random_(7919ULL * seed * seed + 1),
        seed_(seed),
        exact_(seed % 3 != 0),
        type_(static_cast<detail::ScalarType>(seed / 8 % 4)) {
    GemmOptions options{.path = draw(2) == 0 ? GemmPath::ring : GemmPath::reduce,
                        .tile = 2 + draw(12),
                        .least_tile = 2,
                        .least_gpu_flops = 0};
    if (draw(3) > 0) options.staging_bytes = 1024;
    context.set_options(options);
    alpha_ = make_entry()(1, 2) + 4.0;
    beta_ = draw(3) == 0 ? 0 : make_entry()(0, 0);
  }

  void local() {
    const auto op_a = static_cast<MatrixOp>(draw(3));
    const auto op_b = static_cast<MatrixOp>(draw(3));
    const int m = draw(30), n = draw(30), k = draw(30);
    const auto operand = [&](MatrixOp op, int rows, int columns) {
      if (op != MatrixOp::none) std::swap(rows, columns);
      return Operand{run_of(0, rows), run_of(0, columns), make_entry(), draw(3)};
    };
    const Operand A = operand(op_a, m, k), B = operand(op_b, k, n),
                  C = operand(MatrixOp::none, m, n);
    check(
        A, B, C, with_op(op_a, A.entry), with_op(op_b, B.entry), k, [](int, int) { return true; },
        [&](auto alpha, auto* a, auto* b, auto beta, auto* c) {
          gemm(op_a, op_b, m, n, k, alpha, a, A.ld(), b, B.ld(), beta, c, C.ld(), context_);
        });
  }

  void ssb() {
    const auto op = static_cast<MatrixOp>(1 + draw(2));
    const auto fill = static_cast<FillMode>(draw(3));
    const int m = draw(24), n = draw(24), row = draw(6), column = draw(6);
    const auto [stripe, depth] = make_stripe();
    const Operand A{stripe, run_of(0, m), make_entry(), draw(3)};
    const Operand B{stripe, run_of(0, n), make_entry(), draw(3)};
    const Operand C = make_distributed(row + m + draw(3), column + n + draw(3));
    const Entry left = with_op(op, A.entry);
    check(
        A, B, C, [&](int i, int l) { return left(i - row, l); },
        [&](int l, int j) { return B.entry(l, j - column); }, depth,
        [&](int i, int j) {
          return i >= row && i < row + m && j >= column && j < column + n &&
                 (fill != FillMode::upper || i <= j) && (fill != FillMode::lower || i >= j);
        },
        [&](auto alpha, auto* a, auto* b, auto beta, auto* c) {
          pgemm_ssbtr(m, n, std::ssize(A.rows), op, alpha, a, A.ld(), b, B.ld(), beta, c, C.ld(),
                      row, column, fill, *layout_, context_);
        });
    if (ranks_.size() == 1 || m * n == 0) return;
    EXPECT_EQ(name(context_.report().path), name(context_.options().path));
  }

  void sbs() {
    const int n = draw(24), k = draw(24), row = draw(6), column = draw(6);
    const List stripe = make_stripe().first;
    const Operand A{stripe, run_of(0, k), make_entry(), draw(3)};
    const Operand B = make_distributed(row + k + draw(3), column + n + draw(3));
    const Operand C{stripe, run_of(0, n), make_entry(), draw(3)};
    check(
        A, B, C, A.entry, [&](int l, int j) { return B.entry(row + l, column + j); }, k,
        [](int, int) { return true; },
        [&](auto alpha, auto* a, auto* b, auto beta, auto* c) {
          pgemm_sbs(std::ssize(stripe), n, k, alpha, a, A.ld(), b, B.ld(), row, column, *layout_,
                    beta, c, C.ld(), context_);
        });
  }

 private:
  int draw(int count) { return static_cast<int>(random_() % count); }

  // Small integers, or numbers that a float holds exactly.
  Entry make_entry() {
    const bool complex = type_ >= detail::ScalarType::complex32;
    return [complex, exact = exact_, salt = random_()](int i, int j) {
      const auto part = [&](std::uint64_t key) {
        key = (key + salt) * 0x9e3779b97f4a7c15ULL;
        key = (key ^ (key >> 29)) * 0xbf58476d1ce4e5b9ULL >> 40;
        return exact ? static_cast<double>(key % 7) - 3 : static_cast<double>(key) / (1 << 23) - 1;
      };
      return Complex(part(1000 * i + 2 * j), complex ? part(1000 * i + 2 * j + 1) : 0);
    };
  }

  // This rank's rows, and the number of all.
  std::pair<List, int> make_stripe() {
    List own;
    int total = 0;
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      const int count = draw(4) == 0 ? 0 : draw(20);
      if (rank == ranks_.rank()) own = run_of(total, count);
      total += count;
    }
    return {own, total};
  }

  Operand make_distributed(int rows, int columns) {
    Operand matrix{run_of(0, rows), run_of(0, columns), make_entry(), draw(3)};
    layout_ = MatrixDistribution::mirror(ranks_);
    const int kind = draw(4);
    if (kind == 0) return matrix;
    const int pr = 1 + draw(ranks_.size()), pc = 1 + draw(ranks_.size() / pr), mb = 1 + draw(6),
              nb = 1 + draw(6);
    List mapping = run_of(0, ranks_.size());
    std::shuffle(mapping.begin(), mapping.end(), random_);
    mapping.resize(pr * pc);
    layout_ = kind == 3 ? MatrixDistribution::block_cyclic(ranks_, mapping, pr, pc, mb, nb)
                        : MatrixDistribution::block_cyclic(
                              ranks_, kind == 1 ? GridOrder::row_major : GridOrder::column_major,
                              pr, pc, mb, nb);
    int own_r = -1, own_c = -1;
    for (int r = 0; r < pr; ++r) {
      for (int c = 0; c < pc; ++c) {
        const int rank = kind == 1 ? r * pc + c : kind == 2 ? c * pr + r : mapping[c * pr + r];
        if (rank == ranks_.rank()) std::tie(own_r, own_c) = std::pair(r, c);
      }
    }
    std::erase_if(matrix.rows, [&](int i) { return i / mb % pr != own_r; });
    std::erase_if(matrix.columns, [&](int j) { return j / nb % pc != own_c; });
    EXPECT_EQ(layout_->local_rows(rows), std::ssize(matrix.rows));
    EXPECT_EQ(layout_->local_columns(columns), std::ssize(matrix.columns));
    return matrix;
  }

  template <class Call>
  std::vector<Complex> result_of(const std::array<std::vector<Complex>, 3>& operands,
                                 const Call& call) {
    std::vector<Complex> result;
    detail::with_type(type_, [&]<class T>(T) {
      std::array<std::vector<T>, 3> typed;
      for (int k = 0; k < 3; ++k) {
        for (const Complex value : operands[k]) typed[k].push_back(detail::narrowed<T>(value));
      }
      const Placed a(context_, typed[0], (seed_ & 1) != 0);
      const Placed b(context_, typed[1], (seed_ & 2) != 0);
      const Placed c(context_, typed[2], (seed_ & 4) != 0);
      call(detail::narrowed<T>(alpha_), a.as<T>(), b.as<T>(), detail::narrowed<T>(beta_),
           c.as<T>());
      c.fetch();
      result.assign(typed[2].begin(), typed[2].end());
    });
    return result;
  }

  template <class Call>
  void check(const Operand& A, const Operand& B, const Operand& C, const Entry& left,
             const Entry& right, int depth, const std::function<bool(int, int)>& changes,
             const Call& call) {
    const auto before = [&](int i, int j) {
      return beta_ == 0.0 && changes(i, j) ? NAN : C.entry(i, j);
    };
    const std::array operands{A.values(A.entry), B.values(B.entry), C.values(before)};
    const std::vector<Complex> found = result_of(operands, call);
    const GlobalIndex allocations = context_.memory().allocations;
    EXPECT_TRUE(found == result_of(operands, call)) << "seed " << seed_;
    EXPECT_EQ(context_.memory().allocations, allocations);
    compare(found, C, left, right, depth, changes);
  }

  void compare(const std::vector<Complex>& found, const Operand& C, const Entry& left,
               const Entry& right, int depth, const std::function<bool(int, int)>& changes) const {
    const auto sum = [&](Complex (*size)(Complex)) {
      return C.values([&](int i, int j) {
        if (!changes(i, j)) return C.entry(i, j);
        Complex total = size(beta_ * C.entry(i, j));
        for (int l = 0; l < depth; ++l) total += size(alpha_ * left(i, l) * right(l, j));
        return total;
      });
    };
    const auto expected = sum([](Complex x) { return x; });
    const auto magnitudes = sum([](Complex x) { return Complex(std::abs(x)); });
    const bool single =
        type_ == detail::ScalarType::real32 || type_ == detail::ScalarType::complex32;
    const double bound = exact_ ? 0 : 4 * (depth + ranks_.size()) * (single ? 0x1p-23 : 0x1p-52);
    int wrong = 0;
    for (std::size_t k = 0; k < found.size(); ++k) {
      if (!(std::abs(found[k] - expected[k]) <= bound * std::abs(magnitudes[k]))) ++wrong;
    }
    EXPECT_EQ(wrong, 0) << "seed " << seed_;
  }

  Communicator ranks_;
  GemmContext& context_;
  std::minstd_rand random_;
  int seed_;  // its lowest three bits put A, B and C on the device
  bool exact_;
  detail::ScalarType type_;
  Complex alpha_, beta_;
  std::optional<MatrixDistribution> layout_;
};

void try_many(const Communicator& ranks, void (Trial::*operation)()) {
  for (const Machine machine : machines()) {
    SCOPED_TRACE(detail::text("machine ", static_cast<int>(machine)));
    GemmContext context = make_context(machine);
    // Ranks take slow turns on a GPU. 32 seeds still cover all mixes of pointers, in each type.
    for (int seed = 0; seed < (machine == Machine::gpu && ranks.size() > 1 ? 32 : 96); ++seed)
      (Trial(ranks, context, 9600 * ranks.size() + seed).*operation)();
  }
}

TEST(RandomProducts, Local) { try_many({}, &Trial::local); }

TEST(RandomProducts, StripesToBlocks) {
  on_ranks([](const Communicator& ranks) { try_many(ranks, &Trial::ssb); });
}

TEST(RandomProducts, BlocksToStripes) {
  on_ranks([](const Communicator& ranks) { try_many(ranks, &Trial::sbs); });
}

TEST(RandomProducts, TilesTravelOverEachTransport) {
  on_ranks([](const Communicator& ranks) {
    if (ranks.size() != 2 && ranks.size() != 3) return;
    std::vector<HaloTransport> transports{HaloTransport::staged, HaloTransport::mapped};
    if (ranks.network()->threads) {
      transports.insert(transports.end(), {HaloTransport::peer_copy, HaloTransport::peer_access});
    } else if (detail::Device::is_gpu) {
      transports.push_back(HaloTransport::ipc);
    }
    for (const HaloTransport transport : transports) {
      GemmContext context =
          make_context(detail::Device::is_gpu ? Machine::gpu : Machine::linked, {}, transport);
      int reported = 0;
      for (int seed = 0; seed < 16; ++seed) {
        Trial(ranks, context, 700 + seed).sbs();
        Trial(ranks, context, 800 + seed).ssb();
        if (context.report().transport == transport) ++reported;
      }
      EXPECT_GT(reported, 0) << name(transport);
    }
  });
}

}  // namespace
}  // namespace cementite::test
