// Taking the scopes that are open, and starting a task from them.
#pragma once

#include <string_view>
#include <utility>

#include "../statement/post.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The items that this thread's scopes give a record now.
class scope_snapshot {
 public:
  SOTTO_DETAIL_OUTLINE scope_snapshot()
      : holder_{start_draft(this_producer(), nullptr, self_described, nullptr, 0)} {}

  std::string_view items() const noexcept { return holder_.record->items(); }

 private:
  draft_holder holder_;
};

// Holds a task's list of scopes. Copies share it.
class task_handle {
 public:
  task_handle() = default;

  static task_handle start() {
    task_handle started;
    started.list_ = make_task(scope_snapshot().items());
    return started;
  }

  // Holds the task that this thread is in, if any.
  SOTTO_DETAIL_OUTLINE static task_handle current() noexcept {
    task_handle found;
    found.list_ = hold_current_task(this_producer());
    return found;
  }

  task_handle(const task_handle& other) noexcept : list_(other.list_) {
    if (list_) hold_task(*list_);
  }
  task_handle(task_handle&& other) noexcept : list_(std::exchange(other.list_, nullptr)) {}

  task_handle& operator=(task_handle other) noexcept {
    std::swap(list_, other.list_);
    return *this;
  }

  ~task_handle() {
    if (list_) release_task(*list_);
  }

  scope_list* list() const noexcept { return list_; }  // may be null

 private:
  scope_list* list_ = nullptr;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
