// Finds the debug information that truly describes the code at an address.
//
// libbacktrace reads all the modules at once, by the names under which they were loaded, and
// believes whatever is there. So each name is first checked against the file that is mapped. A
// module that has moved is read by itself from its present path, and one that is gone is not read.
#pragma once

#include <cstdint>
#include <string>

#include "../base/array.hpp"
#include "../platform/code_files.hpp"
#include "../platform/folder.hpp"
#include "../platform/module.hpp"
#include "../platform/stack.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It has no lock: the symbolizer's guards it.
class SOTTO_DETAIL_LOCAL known_code {
 public:
  // Returns null if there is nothing to be trusted. The result lasts until the next call. `module`
  // is the name of the module that holds the address.
  SOTTO_DETAIL_COLD const debug_information* find(std::uintptr_t address, const std::string& module,
                                                  const code_files& files) {
    if (!debug_information::is_available) return nullptr;
    const debug_information* const known = find_read(address, module, files.at(address));
    if (known || readings_ == reading_limit) return known;
    read_for(address, files);
    return find_read(address, module, files.at(address));
  }

 private:
  // Reading the debug information again costs tens of megabytes that cannot be freed.
  static constexpr std::size_t reading_limit = 8;

  struct module_code {
    std::uintptr_t base;
    std::uintptr_t begin;
    std::uintptr_t end;
    std::size_t name;  // an offset in a list of names
    // A plugin may be unloaded, and another build of it loaded at the same address.
    std::uint64_t inode = 0;
    std::int64_t modified = 0;
    bool is_misread = false;  // by a reading of all the modules
    debug_information information{};

    bool holds(std::uintptr_t address) const noexcept { return begin <= address && address < end; }
  };

  SOTTO_DETAIL_COLD const debug_information* find_read(std::uintptr_t address,
                                                       const std::string& module,
                                                       const code_file& source) const {
    // What was read before a file was deleted is still true of the code that came from it.
    const std::int64_t modified = modification_time(source.path);
    for (const module_code& each : read_) {
      const char* const name = &names_[each.name];
      if (each.holds(address) && (*name == '\0' || module == name) && each.inode == source.inode &&
          (modified == 0 || modified == each.modified))
        return &each.information;
    }
    return nullptr;
  }

  SOTTO_DETAIL_COLD void read_for(std::uintptr_t address, const code_files& files) {
    array<module_code> loaded;
    std::string names;
    for_each_loaded_module(
        [&](const char* name, std::uintptr_t base, std::uintptr_t begin, std::uintptr_t end) {
          loaded.push_back({base, begin, end, names.size()});
          names.append(name).push_back('\0');
        });
    const module_code* holder = loaded.begin();
    while (holder != loaded.end() && !holder->holds(address)) ++holder;
    if (holder == loaded.end()) return;

    for (module_code& each : loaded) check_name(each, &names[each.name], files, loaded);
    const char* const path = files.at(address).path;
    if (!holder->is_misread) {
      const debug_information all = debug_information::of_all_modules();
      for (const module_code& each : loaded) {
        if (!each.is_misread) add(each, &names[each.name], all);
      }
    } else if (holder->modified != 0 && names[loaded[0].name] == '\0') {
      const std::uintptr_t shift = loaded[0].base - holder->base;
      add(*holder, &names[holder->name], debug_information::of_one_module(path, shift));
    } else {
      return;
    }
    ++readings_;
  }

  // Another file that has the module's name would be laid over it, and if that is larger, over its
  // neighbours too.
  SOTTO_DETAIL_COLD static void check_name(module_code& module, const char* name,
                                           const code_files& files, array<module_code>& loaded) {
    const code_file source = files.at(module.begin);
    module.inode = source.inode;
    module.modified = modification_time(source.path);
    const file named(*name != '\0' ? name : executable_link, file::mode::read);
    const file_status status = named.status().value_or(file_status{});
    if (source.is_same_as(status.identity) && (named || source.inode == 0)) return;
    module.is_misread = true;
    for (module_code& other : loaded) {
      if (other.begin >= module.base && other.begin - module.base < status.size)
        other.is_misread = true;
    }
  }

  void add(module_code module, const char* name, const debug_information& information) {
    module.name = names_.size();
    module.information = information;
    names_.append(name).push_back('\0');
    read_.push_back(module);
  }

  array<module_code> read_;
  std::string names_;  // each ends in a zero
  std::size_t readings_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
