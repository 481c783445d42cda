#pragma once

// The command line of the small examples: --help, --version, and at most one word of their own.

#include <cementite.hpp>
#include <cstdio>
#include <functional>
#include <string>

struct Usage {
  std::string name;  ///< of the program
  std::string summary;
  std::string variant = {};  ///< the word that picks another problem, if there is one
  std::string variant_summary = {};

  [[nodiscard]] std::string line() const {
    return "usage: " + name + (variant.empty() ? "" : " [" + variant + "]") +
           " [--help] [--version]";
  }
};

/// `cementite::run` behind a check of the arguments. The driver takes the context, and whether the
/// variant was asked for.
inline int run(int argc, char** argv, const Usage& usage,
               const std::function<void(cementite::Context&, bool)>& driver) {
  bool variant = false;
  const bool speaks = cementite::Communicator::launched().rank() == 0;
  for (int k = 1; k < argc; ++k) {
    const std::string word = argv[k];
    if (word == "--help" || word == "-h") {
      if (!speaks) return 0;
      std::printf("%s\n\n%s\n", usage.line().c_str(), usage.summary.c_str());
      if (usage.variant.empty()) return 0;
      std::printf("\n  %s: %s\n", usage.variant.c_str(), usage.variant_summary.c_str());
      return 0;
    }
    if (word == "--version") {
      if (speaks)
        std::printf("%s (Cementite) %s\n", usage.name.c_str(), cementite::library_version());
      return 0;
    }
    if (word.empty() || word != usage.variant) {
      if (speaks)
        std::fprintf(stderr, "error: unknown argument '%s'; %s\n", argv[k], usage.line().c_str());
      return 1;
    }
    variant = true;
  }
  return cementite::run(argc, argv, [&](cementite::Context& ctx) { driver(ctx, variant); });
}

/// For an example that has no variant.
inline int run(int argc, char** argv, const Usage& usage,
               const std::function<void(cementite::Context&)>& driver) {
  return run(argc, argv, usage, [&](cementite::Context& ctx, bool) { driver(ctx); });
}
