#pragma once

#include <utility>

#include "cementite/parallel/context.hpp"

namespace cementite {

/// Which entries of a distributed vector this part holds: those it owns, then ghosts, which are
/// copies of entries that other parts own. One part is the case with no ghosts.
class IndexMap {
 public:
  IndexMap(Context context, Index n_owned)
      : context_(std::move(context)),
        n_owned_(n_owned),
        first_owned_(communicator().sum_below(n_owned)),
        n_global_(communicator().sum(GlobalIndex{n_owned})) {}

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const Communicator& communicator() const { return context_.communicator(); }

  [[nodiscard]] Index n_owned() const { return n_owned_; }
  [[nodiscard]] Index n_ghosts() const { return n_ghosts_; }
  [[nodiscard]] Index n_local() const { return n_owned_ + n_ghosts_; }
  [[nodiscard]] GlobalIndex n_global() const { return n_global_; }

  /// The global number of local entry 0.
  [[nodiscard]] GlobalIndex first_owned() const { return first_owned_; }

  /// Copies owners' values into the ghosts, as an operator must before it reads a vector.
  template <class T>
  void update_ghosts(const DeviceArray<T>& /*values*/) const {}

 private:
  Context context_;
  Index n_owned_;
  Index n_ghosts_ = 0;
  GlobalIndex first_owned_;
  GlobalIndex n_global_;
};

}  // namespace cementite
