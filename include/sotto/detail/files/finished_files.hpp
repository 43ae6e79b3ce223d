// What happens to an engine's log files after they are finished, away from any statement: the calls
// of on_rotate, and the renaming and deleting in a large series.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "../base/hash.hpp"
#include "task_queue.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Thread-safe. It has two queues, so that an on_rotate which hangs stops no other log's retention.
class finished_files {
 public:
  // A finished file is handed over this much later. Other processes may write to it until they
  // next look at its path.
  static constexpr int call_delay_ms = deadline::look_ms * 5 / 2;

  // For a task that calls the user's code, or must come after one that does.
  void post_call(std::unique_ptr<file_task> task) { calls_.post(std::move(task)); }

  // For any other task. If the system gives no thread, the caller does the work.
  SOTTO_DETAIL_COLD void post_tidying(std::unique_ptr<file_task> task) {
    if (!tidying_.post(std::move(task))) tidying_.run_here();
  }

  // These wait for the tasks so far, but give up if one takes `patience_ms`.
  SOTTO_DETAIL_COLD void await(int patience_ms) {
    await_tidying(patience_ms);
    calls_.await(std::int64_t{patience_ms} + call_delay_ms);
  }
  void await_tidying(int patience_ms) { tidying_.await(std::int64_t{patience_ms} + call_delay_ms); }

  // Warns of an errno value other than 0, unless the last such warning was for the same log.
  // `culprit` is the path that gave the error, if that is not one of the log's own.
  SOTTO_DETAIL_COLD void report(std::string_view log, int error, std::string_view culprit = {}) {
    if (error == 0 || last_reported_.exchange(hash_text(log)) == hash_text(log)) return;
    warn({"cannot rename or delete the old files of ", log, ": ", culprit,
          culprit.empty() ? "" : ": ", error_text(error)});
  }

  SOTTO_DETAIL_COLD void after_fork() noexcept {
    calls_.after_fork();
    tidying_.after_fork();
  }

 private:
  task_queue calls_{"sotto-rotate"};
  task_queue tidying_{"sotto-tidy"};
  std::atomic<std::uint64_t> last_reported_{0};  // the hash of a path
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
