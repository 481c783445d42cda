// Times read_mesh on Gmsh files of three sizes, and Gmsh itself on the largest.

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <functional>
#include <iostream>

#include "cementite/core/error.hpp"
#include "cementite/core/version.hpp"
#include "cementite/fem/readers/checks/contacts.hpp"
#include "cementite/fem/readers/read_mesh.hpp"
#include "read_box.hpp"

namespace cementite::bench {
namespace {

using Path = std::filesystem::path;

constexpr const char* usage = R"(usage: benchmark_read [--millions M] [--no-gmsh]

Writes Gmsh files of M/16, M/4 and M million tetrahedra (by default M is 10) to $TMPDIR, and times
how they are read. If gmsh is on the PATH, it reads the largest too. The status is 1 if a mesh is
read wrongly; a missed target is only reported.
)";

struct Folder {
  Folder() {
    std::string name = std::filesystem::temp_directory_path() / "cementite-read-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw Error("cannot create " + name + "; set TMPDIR");
    path = name;
  }
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  Path path;
};

struct Cost {
  double wall = 0;  // seconds
  double cpu = 0;
  double bytes = 0;   // by which the peak of memory rose
  double checks = 0;  // the seconds of `wall` that went into facets and contacts
};

/// What `work` returns, from a process of its own, which has its own peak of memory. This program
/// starts neither MPI nor CUDA and has one thread, so it may fork.
Cost apart(const std::function<Cost()>& work) {
  void* shared =
      mmap(nullptr, sizeof(Cost), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = shared == MAP_FAILED ? -1 : fork();
  if (child == 0) {
    try {
      *static_cast<Cost*>(shared) = work();
      _exit(0);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "benchmark_read: %s\n", error.what());
      _exit(1);
    }
  }
  if (int status = 0; child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
    throw Error("a child process failed; is there memory enough?");
  const Cost cost = *static_cast<Cost*>(shared);
  munmap(shared, sizeof(Cost));
  return cost;
}

double peak_bytes() {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  return 1024.0 * used.ru_maxrss;
}

Cost time_reading(const Path& file, int n) {
  return apart([&] {
    const double bytes = peak_bytes();
    const std::clock_t cpu = std::clock();
    const auto start = std::chrono::steady_clock::now();
    const MeshData mesh = read_mesh(file);
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
    Cost cost{wall.count(), 1.0 * (std::clock() - cpu) / CLOCKS_PER_SEC, peak_bytes() - bytes};
    const auto read = std::chrono::steady_clock::now();
    detail::find_contacts(mesh, detail::find_unmatched_facets(mesh).boundary, {});
    const std::chrono::duration<double> checks = std::chrono::steady_clock::now() - read;
    check_box(mesh, n);
    cost.checks = checks.count();
    return cost;
  });
}

/// By Gmsh's own CPU clock, so that its start and its end do not count.
Cost time_gmsh(const Path& file, int n) {
  std::filesystem::current_path(file.parent_path());
  std::ofstream("time.geo") << "start = Cpu; before = Memory;\nMerge " << file.filename() << ";\n"
                            << R"(Printf("%g %g %.0f", Cpu - start, Memory - before, )"
                            << R"(Mesh.NbTetrahedra) > "time.txt"; Exit;)" << '\n';
  std::filesystem::remove("time.txt");
  const int status = std::system("gmsh time.geo -parse_and_exit >/dev/null 2>&1");
  Cost cost;
  std::int64_t cells = 0;
  std::ifstream("time.txt") >> cost.cpu >> cost.bytes >> cells;
  if (cells != n_tetrahedra(n)) {
    throw Error(detail::text("gmsh read ", cells, " tetrahedra, with the status ", status,
                             "; leave it out with --no-gmsh"));
  }
  cost.bytes *= 1 << 20;
  return cost;
}

const char* verdict(bool met) { return met ? "met" : "MISSED"; }

void time_format(MshFormat format, double millions, bool with_gmsh, const Path& file) {
  std::vector<Cost> per_cell;
  int n = 0;
  for (const double share : {1.0 / 16, 1.0 / 4, 1.0}) {
    n = static_cast<int>(std::ceil(std::cbrt(share * millions * 1e6 / 6)));
    apart([&] {
      std::filesystem::remove(file);
      write_box(file, n, format);
      return Cost{};
    });
    const Cost cost = time_reading(file, n);
    const double cells = n_tetrahedra(n);
    per_cell.push_back({cost.wall / cells, cost.cpu / cells, cost.bytes / cells});
    std::printf("%-14s %10.0f %8.0f %7.2f %7.2f %8.0f %8.0f %7.1f %9.2f\n", format.name, cells,
                file_size(file) / 1e6, cost.wall, cost.cpu, cost.bytes / 1e6,
                1e9 * cost.cpu / cells, cost.bytes / cells, cost.checks);
  }
  const Cost& large = per_cell[2];
  const int target = format.binary ? 3 : 10;
  std::printf("  10 M in %d s: %s by the wall clock, %s in CPU time\n", target,
              verdict(1e7 * large.wall <= target), verdict(1e7 * large.cpu <= target));
  std::printf(
      "  for each cell, the largest takes %.2f of the time of the smallest, and %.2f of the "
      "memory\n",
      large.cpu / per_cell[0].cpu, large.bytes / per_cell[0].bytes);
  std::fflush(stdout);
  if (!with_gmsh) return;
  const Cost gmsh = time_gmsh(file, n);
  std::printf("  no slower than gmsh, which takes %.2f s of CPU and %.0f MB: %s\n", gmsh.cpu,
              gmsh.bytes / 1e6, verdict(large.cpu * n_tetrahedra(n) <= gmsh.cpu));
}

int run(const std::vector<std::string>& arguments) {
  double millions = 10;
  bool with_gmsh = true;
  for (auto at = arguments.begin(); at != arguments.end(); ++at) {
    if (*at == "--help" || *at == "-h" || *at == "--version") {
      std::cout << (*at == "--version" ? detail::text("Cementite ", library_version(), '\n')
                                       : usage);
      return 0;
    }
    if (*at == "--no-gmsh") {
      with_gmsh = false;
    } else if (*at == "--millions" && at + 1 != arguments.end()) {
      ++at;
      const char* end = at->data() + at->size();
      if (std::from_chars(at->data(), end, millions).ptr != end || at->empty() ||
          !(millions > 0 && millions <= 500)) {
        throw InputError("--millions takes a number above 0 and up to 500, not '" + *at + "'");
      }
    } else {
      std::cerr << usage;
      return 2;
    }
  }
  if (with_gmsh && std::system("gmsh -version >/dev/null 2>&1") != 0) {
    std::cerr << "gmsh is not on the PATH, so the comparison with it is skipped\n";
    with_gmsh = false;
  }
  const Folder folder;
  std::puts(
      "format         tetrahedra  file MB  wall s   CPU s  peak MB  ns/cell  B/cell  checks s");
  for (const MshFormat format : {MshFormat{"MSH 4.1 binary", false, true},
                                 {"MSH 4.1 text", false, false},
                                 {"MSH 2.2 binary", true, true},
                                 {"MSH 2.2 text", true, false}}) {
    time_format(format, millions, with_gmsh, absolute(folder.path) / "box.msh");
  }
  return 0;
}

}  // namespace
}  // namespace cementite::bench

int main(int argc, char** argv) try {
  return cementite::bench::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << "benchmark_read: " << error.what() << '\n';
  return 1;
}
