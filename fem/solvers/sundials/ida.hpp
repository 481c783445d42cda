#pragma once

// SUNDIALS's IDA on our vectors. IDA predicts, estimates errors and chooses steps and orders. The
// caller solves each step's equations and measures the errors.

#include <functional>
#include <memory>

#include "cementite/fem/linalg/vector.hpp"

namespace cementite::detail {

class Ida {
 public:
  struct Problem {
    /// Solves for the u of time t, whose rate is `rate + shift (u - predicted)`. Returns null if it
    /// finds none.
    std::function<const Vector<double>*(double t, double shift, const Vector<double>& predicted,
                                        const Vector<double>& rate)>
        correct;

    /// The size of an error, which is 1 at the tolerance.
    std::function<double(const Vector<double>&)> measure;
  };

  /// Starts at (t, u) with no history, and with a first step of at most `first_step`.
  Ida(Problem problem, double t, const Vector<double>& u, int max_order, double first_step);
  Ida(const Ida&) = delete;
  Ida& operator=(const Ida&) = delete;
  ~Ida();

  /// Takes one step, which does not pass `end`. If it returns true, the last correction is the new
  /// state. It returns false if even a step of `shortest` fails.
  bool step(double end, double shortest, double longest);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace cementite::detail
