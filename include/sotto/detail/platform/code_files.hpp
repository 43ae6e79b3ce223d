// Tells which file the code at an address was loaded from. The name under which a library was
// loaded may lead to another file by now, or to none, after an upgrade or a chdir.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "../base/array.hpp"
#include "../base/split.hpp"
#include "file.hpp"
#include "stack.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct code_file {
  std::uint64_t inode = 0;  // 0 if the system does not say
  const char* path = "";    // its present one; that of a deleted file leads nowhere

  // Whether `other` is this file. Where that cannot be told, it is taken to be. A mapping on
  // overlayfs may show another inode than its file does, so the path is tried too.
  SOTTO_DETAIL_COLD bool is_same_as(const file_identity& other) const {
    return inode == 0 || inode == other.inode ||
           status_of(path).value_or(file_status{}).identity == other;
  }
};

// The process's mappings of code at one moment, which only Linux lists, and only libbacktrace
// needs. It is immutable.
class SOTTO_DETAIL_LOCAL code_files {
 public:
  SOTTO_DETAIL_COLD code_files() {
#if defined(__linux__) && SOTTO_USE_LIBBACKTRACE
    // A line is: BEGIN-END PERMISSIONS OFFSET DEVICE INODE PATH
    read_file("/proc/self/maps", SIZE_MAX, text_);
    for (std::string_view rest = text_; rest.find('\n') != std::string_view::npos;) {
      std::string_view line = take_until(rest, '\n');
      text_[static_cast<std::size_t>(line.data() - text_.data()) + line.size()] = '\0';
      const auto take_number = [&line](char separator, int base) {
        return std::strtoull(take_until(line, separator).data(), nullptr, base);
      };
      mapped_code found{take_number('-', 16), take_number(' ', 16), {}};
      if (take_until(line, ' ').find('x') == std::string_view::npos) continue;
      take_until(line, ' ');
      take_until(line, ' ');
      found.source.inode = take_number(' ', 10);
      if (const std::size_t path = line.find('/'); path != std::string_view::npos)
        found.source.path = &line[path];
      mappings_.push_back(found);
    }
#endif
  }
  code_files(const code_files&) = delete;
  code_files& operator=(const code_files&) = delete;

  // The result lasts as long as this object.
  code_file at(std::uintptr_t address) const noexcept {
    for (const mapped_code& each : mappings_) {
      if (each.begin <= address && address < each.end) return each.source;
    }
    return {};
  }

 private:
  struct mapped_code {
    std::uint64_t begin;
    std::uint64_t end;
    code_file source;
  };

  std::string text_;
  array<mapped_code> mappings_;
};

// The name by which libbacktrace opens the executable.
inline constexpr const char* executable_link = "/proc/self/exe";

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
