#pragma once

// The checkpoint in which the command heat hands its temperature to the command elasticity.

#include <cementite.hpp>
#include <string>

#include "command/text.hpp"

namespace command {

inline cementite::Checkpoint temperature_checkpoint(const cementite::DofHandlerBase& dofs,
                                                    const cementite::Vector<double>& u) {
  cementite::Checkpoint checkpoint(dofs.context());
  checkpoint.add("temperature", dofs, u);
  checkpoint.add("order", dofs.fields()[0].order);
  return checkpoint;
}

/// `dofs` has the one field "temperature". Throws an InputError for another mesh or order.
inline cementite::Vector<double> read_temperature(const std::string& path,
                                                  const cementite::DofHandlerBase& dofs) {
  const cementite::Restart file(dofs.context(), path);
  if (!file.has("temperature") || !file.has("order")) {
    throw cementite::InputError("'" + path +
                                "' holds no temperature; write it with heat --checkpoint");
  }
  if (const double order = file.number("order"); order != dofs.fields()[0].order) {
    throw cementite::InputError(text("the temperature in '", path, "' has order ", order,
                                     ", but this run has order ", dofs.fields()[0].order,
                                     "; give heat and elasticity the same --order"));
  }
  cementite::Vector<double> u(dofs.map());
  file.read("temperature", dofs, u);
  return u;
}

}  // namespace command
