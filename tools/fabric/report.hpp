#pragma once

// The results of cementite-fabric, as text and as JSON.

#include "options.hpp"

namespace fabric {

struct CaseRun {
  std::string name;
  cementite::CaseResult result;
  double seconds;
};

std::string heading(const cementite::Fabric& fabric, const Options& options);

/// All that follows the line "Running NAME".
std::string to_text(const CaseRun& run, bool shared_gpu);

std::string to_json(const cementite::Fabric& fabric, const Options& options,
                    const std::vector<CaseRun>& runs);

}  // namespace fabric
