#pragma once

// Detects at compile time the members of a user's routine that live in host memory, which a GPU
// cannot read. Such a routine works on a CPU, so the mistake would otherwise stay hidden until the
// first run on a GPU.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace cementite {

template <class T>
class Vector;
template <class T>
class CsrMatrix;
template <class T>
class CellData;
template <class Value>
class PointData;
class GridBase;
class DofHandlerBase;

namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

template <class T, template <class...> class... Templates>
inline constexpr bool is_instance_of_any = (is_instance<T, Templates> || ...);

template <class T>
constexpr bool holds_host_data();

/// C++20 cannot list the members of a struct, but it can test aggregate initialization with
/// placeholders. AnyMember converts to every type. HostMember and HostReference convert only to
/// types that hold host data.
template <std::size_t>
struct AnyMember {
  template <class T>
  operator T() const;
};

struct HostMember {
  template <class T, std::enable_if_t<holds_host_data<std::remove_cv_t<T>>(), int> = 0>
  operator T() const;
};

struct HostReference {
  template <class T, std::enable_if_t<holds_host_data<std::remove_cv_t<T>>(), int> = 0>
  operator T&() const;
};

struct NoMember {};  // accepted only by a member whose constructor accepts any type

/// Whether `Member` can initialize the member of T that comes after the first sizeof...(Before).
template <class T, class Member, std::size_t... Before>
concept TakesMember = requires {
  T{AnyMember<Before>{}..., Member{}};
};

template <class T, std::size_t... Before>
constexpr bool has_host_member_after(std::index_sequence<Before...>) {
  if constexpr ((TakesMember<T, HostMember, Before...> ||
                 TakesMember<T, HostReference, Before...>)&&!TakesMember<T, NoMember, Before...>) {
    return true;
  } else if constexpr (sizeof...(Before) < 16) {
    return has_host_member_after<T>(std::make_index_sequence<sizeof...(Before) + 1>{});
  } else {
    return false;
  }
}

/// Whether T is, contains or refers to a known host container. The test looks only inside
/// aggregates, and only at their first 17 members. `refuse_host_memory` finds other cases at run
/// time.
template <class T>
constexpr bool holds_host_data() {
  if constexpr (is_instance_of_any<T, std::vector, std::basic_string, std::function, std::map,
                                   std::shared_ptr, Vector, CsrMatrix, CellData, PointData>) {
    return true;
  } else if constexpr (!std::is_class_v<T>) {
    return false;
  } else if constexpr (std::is_convertible_v<T*, const GridBase*> ||
                       std::is_convertible_v<T*, const DofHandlerBase*>) {
    return true;
  } else if constexpr (!std::is_aggregate_v<T> ||
                       (std::is_trivially_destructible_v<T> && std::is_copy_assignable_v<T>)) {
    return false;
  } else {
    return has_host_member_after<T>(std::index_sequence<>{});
  }
}

}  // namespace detail
}  // namespace cementite
