#include "cementite/fem/io/vtu/vtu_draft.hpp"

#include <utility>

#include "cementite/fem/io/vtu/pvtu.hpp"

namespace cementite::detail {

VtuDraft::VtuDraft(const Communicator& ranks, std::filesystem::path target, VtkPiece piece,
                   bool compress, std::vector<std::string> inputs)
    : ranks_(ranks),
      target_(std::move(target)),
      piece_(std::move(piece)),
      compress_(compress),
      inputs_(std::move(inputs)) {
  const std::filesystem::path own =
      ranks.size() > 1
          ? begin_pvtu(ranks, target_, pvtu_declarations(piece_), piece_.types.n_tuples > 0, list_)
          : target_;
  agree_on_errors(ranks, [&] {
    if (!own.empty()) file_.emplace(own);
  });
}

void VtuDraft::write(Download& download) {
  if (!file_) return;
  write_vtu_piece(piece_, compress_, download, *file_);
  file_->flush();
}

void VtuDraft::commit() {
  agree_on_errors(ranks_, [&] {
    if (file_) file_->commit();
  });
  agree_on_errors(ranks_, [&] {
    if (list_) list_->commit();
  });
  if (list_) remove_pieces(target_, ranks_.size(), inputs_);
}

}  // namespace cementite::detail
