// Keeps the names that sotto::name_handle gives to pointers, for call traces to show.
#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <string_view>
#include <unordered_map>

#include "../filter/words.hpp"
#include "../port/link.hpp"
#include "../port/shared_object.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Keeps only the newest names, since a program may never say that a handle is gone. It is used only
// through with(), under the lock of the shared objects. It holds no pointer to code, so the module
// that made it may be unloaded.
class handle_names {
 public:
  // Calls `use` with the process's one object, under its lock.
  template <class Use>
  static void with(Use use) {
    with_shared_object<handle_names>(the_controls(), "handle names", use);
  }

  // An empty name forgets the handle.
  void set(std::uint64_t handle, std::string_view name) {
    forget(handle);
    if (name.empty()) return;
    if (by_age_.size() == count_limit) forget(by_age_.front().first);
    std::string kept(cut_to(name, length_limit));
    if (kept.size() < name.size()) kept += "...";
    by_handle_[handle] = by_age_.emplace(by_age_.end(), handle, std::move(kept));
  }

  std::string find(std::uint64_t handle) const {
    const auto found = by_handle_.find(handle);
    return found == by_handle_.end() ? std::string() : found->second->second;
  }

 private:
  static constexpr std::size_t count_limit = 1 << 16;
  static constexpr std::size_t length_limit = 256;

  void forget(std::uint64_t handle) {
    const auto found = by_handle_.find(handle);
    if (found == by_handle_.end()) return;
    by_age_.erase(found->second);
    by_handle_.erase(found);
  }

  std::list<std::pair<std::uint64_t, std::string>> by_age_;
  std::unordered_map<std::uint64_t, decltype(by_age_)::iterator> by_handle_;
};

inline std::string handle_name(std::uint64_t handle) {
  std::string name;
  handle_names::with([&](const handle_names& names) { name = names.find(handle); });
  return name;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
