#pragma once

// Finds the members of a user's struct that a GPU could not follow. A CPU could, so without this
// the mistake would show only on the day that the driver meets a GPU.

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

// C++ cannot list a struct's members, but it says whether these could initialize them.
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

struct NoMember {};  // only a type that takes anything takes this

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

/// It sees into aggregates alone, and only as far as their 17th member. `refuse_host_memory` finds
/// the rest at run time.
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
