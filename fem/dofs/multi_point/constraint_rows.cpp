// Constraints travel between parts in packets, since their lengths differ.

#include "cementite/fem/dofs/multi_point/constraint_rows.hpp"

#include <iterator>

namespace cementite::detail {
namespace {

MpcList with_those_of_ghosts(const OwnedRanges& dofs, MpcList own,
                             const std::vector<GlobalIndex>& ghosts) {
  MpcList fetched = fetch_mpcs(dofs, own, {ghosts.begin(), ghosts.end()});
  const std::ptrdiff_t n_own = std::ssize(own);
  std::ranges::move(fetched, std::back_inserter(own));
  std::ranges::inplace_merge(own, own.begin() + n_own, {}, &MultiPointConstraint::dof);
  return own;
}

std::vector<Index> ghosts_and_masters(const OwnedRanges& dofs, const MpcList& mpcs,
                                      const std::vector<GlobalIndex>& ghosts) {
  std::vector<Index> list(ghosts.begin(), ghosts.end());
  list_remote_dofs(dofs, mpcs, list);
  return list;
}

}  // namespace

MpcList exchange_mpcs(const Communicator& ranks, std::vector<MpcList> lists) {
  if (ranks.size() == 1) return std::move(lists[0]);
  std::vector<std::vector<char>> messages;
  for (MpcList& list : lists) {
    Packet packet;
    for (const MultiPointConstraint& mpc : list) {
      packet.put(mpc.dof);
      packet.put(mpc.terms);
      packet.put(mpc.serial);
    }
    messages.push_back(std::move(packet.bytes));
    list = MpcList();
  }
  MpcList received;
  for (std::vector<char>& message : exchange_lists(ranks, std::move(messages))) {
    Packet packet;
    packet.bytes = std::move(message);
    while (!packet.at_end()) {
      MultiPointConstraint& mpc = received.emplace_back();
      packet.take(mpc.dof);
      packet.take(mpc.terms);
      packet.take(mpc.serial);
    }
  }
  return received;
}

MpcList send_to_owners(const OwnedRanges& dofs, MpcList mpcs) {
  std::vector<MpcList> lists(dofs.ranks().size());
  for (MultiPointConstraint& mpc : mpcs) lists[dofs.owner(mpc.dof)].push_back(std::move(mpc));
  return exchange_mpcs(dofs.ranks(), std::move(lists));
}

MpcList fetch_mpcs(const OwnedRanges& dofs, const MpcList& own, std::vector<Index> wanted) {
  const OwnerLookup lookup(dofs, std::move(wanted));
  std::vector<MpcList> answers(dofs.ranks().size());
  for (std::size_t part = 0; part < answers.size(); ++part) {
    for (const Index local : lookup.asked()[part]) {
      const MultiPointConstraint* mpc = find_mpc(own, static_cast<Index>(dofs.first() + local));
      if (mpc != nullptr) answers[part].push_back(*mpc);
    }
  }
  return exchange_mpcs(dofs.ranks(), std::move(answers));
}

OwnerLookup look_up_constants(const OwnedRanges& constants, const MpcList& mpcs, Index n_dofs) {
  std::vector<Index> numbers;
  for (const MultiPointConstraint& mpc : mpcs) {
    for (const AffineTerm& term : mpc.terms) {
      if (term.dof >= n_dofs) numbers.push_back(term.dof - n_dofs);
    }
  }
  return {constants, std::move(numbers)};
}

void list_remote_dofs(const OwnedRanges& dofs, const MpcList& mpcs, std::vector<Index>& list) {
  for (const MultiPointConstraint& mpc : mpcs) {
    if (!dofs.owns(mpc.dof)) list.push_back(mpc.dof);
    for (const AffineTerm& term : mpc.terms) {
      if (term.dof < dofs.total() && !dofs.owns(term.dof)) list.push_back(term.dof);
    }
  }
}

PrescribedSet::PrescribedSet(const OwnedRanges& dofs, std::vector<bool> owned,
                             std::vector<Index> remote)
    : first_(dofs.first()), owned_(std::move(owned)) {
  const OwnerLookup lookup(dofs, std::move(remote));
  const auto flags = lookup.fetch<char>([&](Index local) -> char { return owned_[local] ? 1 : 0; });
  for (std::size_t k = 0; k < flags.size(); ++k) {
    if (flags[k] != 0) remote_.push_back(lookup.numbers()[k]);
  }
}

ConstraintRows::ConstraintRows(const OwnedRanges& dofs, MpcList own, std::vector<bool> prescribed,
                               const std::vector<GlobalIndex>& ghosts)
    : dofs_(dofs),
      list_(with_those_of_ghosts(dofs, std::move(own), ghosts)),
      prescribed_(dofs, std::move(prescribed), ghosts_and_masters(dofs, list_, ghosts)) {}

}  // namespace cementite::detail
