#pragma once

// Each peer library runs in a program of its own, beside the benchmark: their packages may link to
// different MPIs and different Kokkoses, which one process cannot hold.

#include <string>
#include <vector>

#include "report.hpp"

namespace benchmark {

/// A problem for a peer, on the distorted cube.
struct Problem {
  std::string name;
  bool tetrahedra = false;  ///< six for each box
  int boxes = 0;            ///< per direction
  int order = 1;
  bool elasticity = false;  ///< lambda = 1.2 and mu = 0.8; else diffusion with k = 1
  enum Task { reassembly, setup, action, refinement } task = reassembly;
  bool on_gpu = false;  ///< if the peer can
  int repeats = 1;
  bool edges = false;      ///< curl-curl plus mass with Nedelec elements, in place of the others
  bool scattered = false;  ///< whether the refined tenth is chosen at random, or is a slab
};

/// Whether the build has made the program of this peer, "mfem" or "dealii".
bool has_peer(const std::string& peer);

/// Runs the peer's program, and returns its measurements: none if it has no way to do the problem.
std::vector<Measurement> ask_peer(const std::string& peer, const Problem& problem);

/// The `main` of a peer's program.
int answer(int argc, char** argv, std::vector<Measurement> (*measure)(const Problem&));

}  // namespace benchmark
