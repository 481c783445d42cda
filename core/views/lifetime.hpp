#pragma once

// Detects dangling references: an object that refers to a user's variable, as a solver does to its
// matrix, can check that the variable still exists.

#include <memory>
#include <utility>
#include <vector>

#include "cementite/core/error.hpp"

namespace cementite::detail {

/// A base class that owns a token, which expires when the object is destroyed. The token identifies
/// the variable and not its value, so copies, moves and assignments do not transfer it.
class Lifetime {
 public:
  Lifetime() = default;
  Lifetime(const Lifetime&) noexcept {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): it assigns nothing
  Lifetime& operator=(const Lifetime&) noexcept { return *this; }

 protected:
  ~Lifetime() = default;

 private:
  friend class Referents;
  mutable std::shared_ptr<const char> token_;
};

/// Weak references to the variables that a solver or an operator refers to, each with the name that
/// error messages use for it.
class Referents {
 public:
  Referents() = default;
  Referents(std::initializer_list<std::pair<const Lifetime*, const char*>> variables) {
    for (const auto& [variable, name] : variables) add(*variable, name);
  }

  void add(const Lifetime& variable, const char* name) {
    if (!variable.token_) variable.token_ = std::make_shared<const char>();
    tokens_.emplace_back(variable.token_, name);
  }

  /// Throws an InputError if one of the variables has been destroyed. `owner` names the referring
  /// object in the message, as in "the solver".
  void require_alive(const char* owner) const {
    for (const auto& [token, name] : tokens_) {
      if (!token.expired()) continue;
      throw InputError(text(owner, " refers to ", name, ", which no longer exists; keep ", name,
                            " in a variable that lasts as long"));
    }
  }

 private:
  std::vector<std::pair<std::weak_ptr<const char>, const char*>> tokens_;
};

}  // namespace cementite::detail
