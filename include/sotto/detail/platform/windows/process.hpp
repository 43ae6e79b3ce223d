// The Windows side of ../process.hpp, which states the contracts.
#pragma once

#include <cstdlib>
#include <mutex>
#include <set>

#include "../process.hpp"
#include "api.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Keeps a text that was converted to UTF-8 for as long as the process lives, as POSIX keeps its
// own. Thread-safe.
inline std::string_view keep_text(std::string text) {
  static auto& mutex = *new std::mutex;
  static auto& kept = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  return *kept.insert(std::move(text)).first;
}

inline std::uint32_t process_id() noexcept { return win32::get_current_process_id(); }

inline std::string_view program_name() noexcept {
  const std::string_view path = keep_text(win32::module_path(0));
  return path.substr(path.rfind('\\') + 1);
}

inline std::string_view environment_value(const char* name) noexcept {
  const wchar_t* value = ::_wgetenv(win32::widen(name).c_str());
  return value ? keep_text(win32::narrow(value)) : std::string_view();
}

inline const char* const* environment_entries() noexcept { return _environ; }

inline std::string memory_folder() { return std::string(environment_value("TEMP")) + "\\sotto"; }

inline void on_fork(void (*)(), void (*)(), void (*)()) noexcept {}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
