// Work on files that is too slow for a statement, done in order by a thread that lives only while
// there is some.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "../base/array.hpp"
#include "../base/scope_exit.hpp"
#include "../output/warning.hpp"
#include "../waiting/stall_timer.hpp"
#include "../waiting/worker.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// One piece of work. It runs, and is destroyed, under none of sotto's locks.
class file_task {
 public:
  // `subject` names the work in warnings. If it is `replaceable`, a later task with the same
  // subject takes its place while it still waits; that may happen under a lock.
  file_task(std::string subject, bool replaceable) noexcept
      : subject_(std::move(subject)), is_replaceable_(replaceable) {}
  virtual ~file_task() = default;

  // Returns job::done, or the milliseconds after which it wants to be run again.
  virtual int run() = 0;

  // The child of a fork calls this in place of the destructor, perhaps in the middle of run().
  virtual void abandon() noexcept {}

 private:
  friend class task_queue;

  std::string subject_;
  bool is_replaceable_;
  std::uint64_t ticket_ = 0;
  std::unique_ptr<file_task> next_;
};

// std::make_unique would compile another kind of unique_ptr for each kind of task, in every
// header-only source file.
template <class Task, class... Arguments>
std::unique_ptr<file_task> make_task(Arguments&&... arguments) {
  return std::unique_ptr<file_task>(new Task(std::forward<Arguments>(arguments)...));
}

// Thread-safe: mutex_ guards the list of tasks.
class task_queue final : job {
 public:
  explicit task_queue(const char* thread_name) noexcept : worker_(thread_name, *this) {}
  ~task_queue() { worker_.stop(true); }

  // Never waits. Returns false if the system gives no thread; the task then stays in the queue.
  SOTTO_DETAIL_COLD bool post(std::unique_ptr<file_task> task) {
    if (!insert(task)) warn({"too many files are waiting, so there will be no ", task->subject_});
    return worker_.wake();
  }

  // Runs tasks on the calling thread, until there is none or one has to wait.
  SOTTO_DETAIL_COLD void run_here() {
    while (step() == 0) continue;
  }

  // Waits for the tasks that have been posted so far, but gives up if one takes `patience_ms`.
  SOTTO_DETAIL_COLD void await(std::int64_t patience_ms) {
    if (worker_.is_this_thread()) return;
    lock_holder lock(mutex_);
    const std::uint64_t last = tickets_;
    for (stall_timer timer; first_ && first_->ticket_ <= last;) {
      if (timer.has_stalled(first_->ticket_, patience_ms) || !worker_.wake()) {
        const std::string subject = first_->subject_;
        lock.unlock();
        return warn({"gave up waiting for ", subject});
      }
      progress_.wait_for(mutex_, deadline::poll_ms);
    }
  }

  // The tasks are the parent's to do. The child has no other thread yet, so it needs no lock.
  SOTTO_DETAIL_COLD void after_fork() noexcept SOTTO_DETAIL_UNCHECKED {
    mutex_.renew_in_child();
    progress_.renew_in_child();
    worker_.renew_in_child();
    is_running_first_ = false;
    if (first_) abandoned_.push_back(first_.release())->abandon();
  }

 private:
  static constexpr std::size_t task_limit = 10'000;

  // Returns false, and leaves `task` with the caller, if the queue is full.
  SOTTO_DETAIL_COLD bool insert(std::unique_ptr<file_task>& task) {
    const lock_holder lock(mutex_);
    std::unique_ptr<file_task>* place = &first_;
    for (std::size_t count = 0; *place; place = &(*place)->next_) {
      if (++count == task_limit) return false;
      if (count > 1 && (*place)->is_replaceable_ && (*place)->subject_ == task->subject_) break;
    }
    task->ticket_ = *place ? (*place)->ticket_ : ++tickets_;
    if (*place) task->next_ = std::move((*place)->next_);
    *place = std::move(task);
    return true;
  }

  SOTTO_DETAIL_COLD int step() override {
    lock_holder lock(mutex_);
    file_task* const task = first_.get();
    if (!task || std::exchange(is_running_first_, true)) return done;
    lock.unlock();
    // The task is taken out even if the user's code in it ends the thread.
    int wait_ms = done;
    const scope_exit end([&] { end_run(task, wait_ms == done); });
    contain([&] { wait_ms = task->run(); },
            [&](const char* what) {
              warn({task->subject_, " failed: ", what});
            });
    return wait_ms == done ? 0 : wait_ms;
  }

  SOTTO_DETAIL_COLD void end_run(const file_task* task, bool is_done) {
    std::unique_ptr<file_task> finished;  // destroyed after the lock has been released
    const lock_holder lock(mutex_);
    is_running_first_ = false;
    if (!is_done || first_.get() != task) return;  // in a child, if the task has forked
    finished = std::move(first_);
    first_ = std::move(finished->next_);
    progress_.notify_all();
  }

  ranked_mutex mutex_{lock_rank::finished_files};
  condition progress_;
  std::unique_ptr<file_task> first_ SOTTO_DETAIL_GUARDED_BY(mutex_);  // it stays while it runs
  bool is_running_first_ SOTTO_DETAIL_GUARDED_BY(mutex_) = false;
  std::uint64_t tickets_ SOTTO_DETAIL_GUARDED_BY(mutex_) = 0;
  array<file_task*> abandoned_;  // the parents' lists, kept in sight of leak checkers
  worker worker_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
