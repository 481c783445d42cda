// Scans the words of a routine for pointers, much as a conservative garbage collector does.

#include "cementite/fem/linalg/routine_checks/host_pointers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

using Word = std::uintptr_t;

void* as_pointer(Word word) {
  return reinterpret_cast<void*>(word);  // NOLINT(performance-no-int-to-ptr)
}

// Whether the address lies in a mapped page of this process: msync fails on any other page.
bool is_mapped(Word word) {
  static const auto page = static_cast<Word>(sysconf(_SC_PAGESIZE));
  return msync(as_pointer(word - word % page), page, MS_ASYNC) == 0;
}

// A copy of a routine, read word by word. The storage is zeroed first, so that bytes which the copy
// constructor leaves unwritten cannot look like pointers.
class RoutineCopy {
 public:
  explicit RoutineCopy(const AnyRoutine& routine)
      : destroy_(routine.destroy), storage_(routine.size + routine.alignment) {
    std::size_t space = storage_.size();
    std::align(routine.alignment, routine.size, object_, space);
    routine.copy(routine.object, object_);
  }
  RoutineCopy(const RoutineCopy&) = delete;
  RoutineCopy& operator=(const RoutineCopy&) = delete;
  ~RoutineCopy() { destroy_(object_); }

  Word operator[](std::size_t k) const {
    Word word = 0;
    std::memcpy(&word, static_cast<const char*>(object_) + k * sizeof(Word), sizeof(Word));
    return word;
  }

 private:
  void (*destroy_)(void*);
  std::vector<char> storage_;
  void* object_ = storage_.data();
};

// Linux puts stacks, heaps and mappings between 2^45 and 2^56. Counts and sizes lie below that
// range, and the bit patterns of normal doubles above it. Odd words are excluded, because a Kokkos
// view without reference counting sets the low bit of the pointer to its allocation record on the
// host.
bool may_be_pointer(Word word) { return word >> 45 != 0 && word >> 56 == 0 && word % 2 == 0; }

// A query to the CUDA driver or the operating system takes up to a microsecond, and the same
// routines are checked repeatedly, so words that have passed are cached.
bool is_host_pointer(Word word, bool (*reachable)(Word)) {
  thread_local std::array<Word, 61> passed{};
  Word& known = passed[word % passed.size()];
  if (known == word) return false;
  // Test word - 1 too, since a pointer one past the end of an array is valid.
  if (!reachable(word) && !reachable(word - 1) && is_mapped(word)) return true;
  known = word;
  return false;
}

[[noreturn]] void refuse_member(const char* what, std::size_t word) {
  throw InputError(text("a routine ", what, " (at its byte ", word * sizeof(Word),
                        "), which a GPU cannot read; put the values on the device with "
                        "to_device(ctx, values), or take the view() of a Vector or CellData, and "
                        "let the routine hold that, and all else, by value"));
}

}  // namespace

bool gpu_can_reach([[maybe_unused]] Word address) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, as_pointer(address)) == cudaSuccess) {
    return attributes.type != cudaMemoryTypeUnregistered;
  }
  cudaGetLastError();  // clear the error, or the next launch would report it
#endif
  return false;
}

void refuse_host_memory(const AnyRoutine& routine, bool (*reachable)(Word)) {
  if (routine.alignment < alignof(Word)) return;
  const std::size_t n = routine.size / sizeof(Word);

  // A member that owns memory allocates anew when copied, so its pointers differ between two
  // copies.
  const RoutineCopy a(routine);
  const RoutineCopy b(routine);
  for (std::size_t k = 0; k < n; ++k) {
    if (a[k] == b[k]) continue;
    // On the host, nvcc wraps a KOKKOS_LAMBDA in a class with one such owning pointer, which the
    // GPU never reads. There a copied std::vector is recognized by two equal words in a row: its
    // end and the end of its capacity.
    const bool wrapped = std::strstr(routine.type->name(), "__nv_hdl_wrapper") != nullptr;
    const bool owns = wrapped ? k + 1 < n && a[k] == a[k + 1] : is_mapped(a[k]) && is_mapped(b[k]);
    if (owns) refuse_member("holds or captures a std::vector or another owner of host memory", k);
  }

  if (routine.bytes == nullptr) return;
  std::vector<Word> words(n);
  without_counting([&] { routine.bytes(routine.object, words.data()); });
  // The first word of a polymorphic class is the pointer to its virtual table.
  for (std::size_t k = routine.polymorphic ? 1 : 0; k < n; ++k) {
    if (a[k] == b[k] && may_be_pointer(words[k]) && is_host_pointer(words[k], reachable)) {
      refuse_member("holds or captures a pointer or a reference to host memory", k);
    }
  }
}

bool holds_other_pointers(const AnyRoutine& routine) {
  if (routine.bytes == nullptr || routine.alignment < alignof(Word)) return false;
  std::vector<Word> words(routine.size / sizeof(Word));
  without_counting([&] { routine.bytes(routine.object, words.data()); });
  const auto leases = leases_copied_by([&] { const RoutineCopy copy(routine); });
  return std::ranges::any_of(words, [&](Word word) {
    return may_be_pointer(word) && std::ranges::none_of(leases, [&](const Lease* lease) {
             return word - reinterpret_cast<Word>(lease->data()) <=
                    lease->size() * lease->entry_bytes();
           });
  });
}

}  // namespace cementite::detail
