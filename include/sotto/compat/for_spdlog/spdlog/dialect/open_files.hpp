// The log files that are open, so that their stdio buffers can be written when sotto handles the
// end of the process.
#pragma once

#include <atomic>
#include <cstdio>

#include "../details/os.h"
#include "shared.hpp"

namespace spdlog::dialect {

// A process has one. It is thread-safe and takes no lock, because a signal handler walks it. Its
// slots are never freed, but one that is empty is used again.
class open_files {
 public:
  static constexpr const char* shared_name = "spdlog files ";
  static open_files& get() { return process_wide<open_files>::get(); }

  void add(std::FILE* file) {
    if (!has_hooks_.exchange(true)) install_hooks_();
    for (slot* each = first_.load(); each; each = each->next) {
      if (std::FILE* none = nullptr; each->file.compare_exchange_strong(none, file)) return;
    }
    auto* const added = new slot{file, first_.load()};
    while (!first_.compare_exchange_weak(added->next, added)) {
    }
  }

  // Once this returns, the file may be closed.
  void remove(std::FILE* file) noexcept {
    for (slot* each = first_.load(); each; each = each->next) {
      if (each->file.load() == file) each->file.store(nullptr);
    }
    while (flushers_.load() != 0) details::os::sleep_for_millis(1);
  }

 private:
  struct slot {
    std::atomic<std::FILE*> file;
    slot* next;
  };

  // The files are also flushed before a fork. Otherwise a child that flushes them as it ends would
  // write its parent's lines a second time.
  static void install_hooks() {
    get();  // After this call, get() takes no lock in this module.
    sotto::relay::at_ending([]() noexcept { get().flush_all(true); });
    details::os::call_around_forks([] { get().flush_all(false); }, [] { get().flushers_ = 0; });
  }

  void flush_all(bool is_ending) noexcept {
    ++flushers_;
    for (slot* each = first_.load(); each; each = each->next) {
      std::FILE* const file = each->file.load();
      if (!file || succeeds_soon([file] { return details::os::try_flush(file); })) continue;
      // The thread that has the file's lock was stopped by the signal, and will not go on.
      if (is_ending) details::os::flush_without_lock(file);
    }
    --flushers_;
  }

  std::atomic<slot*> first_{nullptr};
  std::atomic<int> flushers_{0};  // the threads that are inside flush_all()
  std::atomic<bool> has_hooks_{false};
  // It is the code of the module that made this object, which is never unloaded.
  void (*const install_hooks_)() = install_hooks;
};

}  // namespace spdlog::dialect
