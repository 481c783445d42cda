// A user's driver that goes wrong on its last part, in the way that its argument names.

#include <sys/resource.h>

#include <cementite.hpp>
#include <cstdio>

using namespace cementite;

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  return run(argc, argv, [&](Context& ctx) {
    const bool last = ctx.communicator().rank() == ctx.communicator().size() - 1;
    const DofHandler dh(generate_grid<Quadrilateral>(ctx, {100, 100}), Field{"u", Lagrange<1>{}});
    auto u = allocate_vector(dh);
    if (mode == "throw" && last) throw std::runtime_error("the driver's own failure");
    if (mode == "return" && last) return;
    if (mode == "crash" && last) std::abort();
    if (mode == "restart") Restart(ctx, "state.ckpt").read("u", dh, u);
    for (int step = 1; step <= 2 && mode == "die"; ++step) {
      u.fill(step);
      Checkpoint checkpoint(ctx);
      checkpoint.add("u", dh, u);
      if (step == 2 && last) {  // a signal then kills it in the middle of its writing
        const rlimit small{150'000, 150'000}, none{0, 0};
        setrlimit(RLIMIT_CORE, &none);
        setrlimit(RLIMIT_FSIZE, &small);
      }
      checkpoint.write("state.ckpt");
    }
    std::printf("sum = %g\n", sum(u));
  });
}
