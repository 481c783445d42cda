#include "cementite/fem/io/vtu/vtu_draft.hpp"

#include <utility>

#include "cementite/fem/io/vtu/pvtu.hpp"

namespace cementite::detail {

VtuDraft::VtuDraft(const Communicator& ranks, std::filesystem::path target, VtuDocument document,
                   const std::string& declarations, std::vector<std::string> inputs)
    : ranks_(ranks),
      target_(std::move(target)),
      document_(std::move(document)),
      inputs_(std::move(inputs)) {
  const std::filesystem::path own =
      ranks.size() > 1 ? begin_pvtu(ranks, target_, declarations, document_.n_cells > 0, list_)
                       : target_;
  agree_on_errors(ranks, [&] {
    if (!own.empty()) piece_.emplace(own);
  });
}

void VtuDraft::write() {
  if (!piece_) return;
  write_document(std::move(document_), *piece_);
  piece_->flush();
}

void VtuDraft::commit() {
  agree_on_errors(ranks_, [&] {
    if (piece_) piece_->commit();
  });
  agree_on_errors(ranks_, [&] {
    if (list_) list_->commit();
  });
  if (list_) remove_pieces(target_, ranks_.size(), inputs_);
}

}  // namespace cementite::detail
