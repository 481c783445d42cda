// The buffering and line splitting of InputFile, and number parsing with std::from_chars.

#include "cementite/core/files/input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <iterator>
#include <utility>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

template <class T>
std::optional<T> parse(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

}  // namespace

void cannot_read(const std::string& path, const std::string& why) {
  throw InputError(text("cannot read '", path, "': ", why));
}

InputFile::InputFile(const std::filesystem::path& path) : name_(path.string()) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) cannot_read(name_, error.message() + "; check the path");
  if (is_directory(status)) cannot_read(name_, "it is a directory; give a regular file");
  if (!is_regular_file(status)) cannot_read(name_, "it is not a regular file; copy it to one");
  in_ = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*in_) cannot_read(name_, std::strerror(errno));
  in_ = decoded(std::move(in_), name_);
  const std::streamoff first = std::max<std::streamoff>(in_->tellg(), 0);
  size_ = std::max<std::streamoff>(in_->seekg(0, std::ios::end).tellg(), first);
  start_ = first;
  in_->seekg(first);
}

void InputFile::refill(std::size_t least) {
  if (start_ + end_ == size_) return;
  std::memmove(buffer_.data(), buffer_.data() + next_, end_ - next_);
  start_ += next_;
  end_ -= std::exchange(next_, 0);
  constexpr std::size_t piece = 1 << 18;  // small enough to stay in the cache
  const std::size_t wanted = std::min(std::max(2 * least, piece), size_ - start_);
  if (buffer_.size() < wanted) buffer_.resize(wanted);
  if (!in_->read(buffer_.data() + end_, static_cast<std::streamsize>(wanted - end_))) {
    cannot_read(name_, "reading stopped before its end; is it still being written?");
  }
  end_ = wanted;
}

std::string_view InputFile::line() {
  std::size_t size = 0;
  std::string_view bytes;
  do {  // until the buffer holds the line end and the next byte, which tells CR from CRLF
    bytes = ahead(size + 2);
    while (size < bytes.size() && bytes[size] != '\n' && bytes[size] != '\r') ++size;
  } while (size + 2 > bytes.size() && bytes.size() < left());
  advance(std::min(size + (bytes.substr(size).starts_with("\r\n") ? 2 : 1), bytes.size()));
  return trimmed(bytes.substr(0, size));
}

std::size_t InputFile::line_at(std::size_t offset) const {
  in_->seekg(0);
  std::size_t feeds = 0;
  std::size_t returns = 0;
  std::string piece(1 << 12, '\0');
  while (offset > 0 && *in_) {
    piece.resize(std::min(piece.size(), offset));
    in_->read(piece.data(), std::ssize(piece));
    feeds += std::ranges::count(piece, '\n');
    returns += std::ranges::count(piece, '\r');
    offset -= piece.size();
  }
  return 1 + (feeds > 0 ? feeds : returns);
}

std::optional<double> to_real(std::string_view word) {
  if (const auto value = parse<double>(word)) return value;
  const std::size_t exponent = word.find_first_of("dD");
  if (exponent == std::string_view::npos) return std::nullopt;
  std::string plain(word);
  plain[exponent] = 'e';
  return parse<double>(plain);
}

std::optional<GlobalIndex> to_integer(std::string_view word) { return parse<GlobalIndex>(word); }

}  // namespace cementite::detail
