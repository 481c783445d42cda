#pragma once

// Runs the steps of a model, and writes their results.

#include "deck/options.hpp"
#include "deck/part.hpp"

namespace deck {

/// If a step fails, the results up to its last increment are written before the error is thrown.
void run_job(const Context& context, const Model& model, const Options& options);

}  // namespace deck
