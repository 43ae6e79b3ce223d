// The user's sinks, and one call of each.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "../output/backlog_rules.hpp"
#include "../output/warning.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// One thread at a time may call the sinks. Meanwhile one other may add a sink, or mark one as
// removed. That is why the list is linked by hand: no container may change while it is walked.
class sink_list {
 public:
  struct entry {
    std::unique_ptr<output> target;
    output_filter filter;
    std::atomic<entry*> next{nullptr};
    std::atomic<bool> removed{false};
    std::uint64_t last_record = 0;  // the number of the last one that it was given
    bool unflushed = false;
    bool has_thrown = false;
    bool ends_threads = false;
  };

  sink_list() = default;
  sink_list(const sink_list&) = delete;
  sink_list& operator=(const sink_list&) = delete;
  ~sink_list() { destroy(first_.load()); }

  // What the sinks take. Safe on any thread.
  const route_summary& routes() const noexcept { return routes_; }

  // A count that grows while the sinks make progress. Safe on any thread.
  std::uint64_t steps() const noexcept { return steps_.load(std::memory_order_relaxed); }
  void count_step() noexcept { steps_.store(steps() + 1, std::memory_order_relaxed); }

  const record_counts& counts() const noexcept { return counts_; }

  // How many sinks the record is for.
  SOTTO_DETAIL_COLD std::uint64_t takers(const routed_record& record) const noexcept {
    std::uint64_t count = 0;
    for (const entry* each = first_.load(); each; each = each->next.load())
      count += each->filter.takes(record) && !each->removed.load() ? 1U : 0U;
    return count;
  }

  SOTTO_DETAIL_COLD void add(std::unique_ptr<output> target, const output_filter& filter) {
    target->count_in(counts_);
    std::atomic<entry*>* link = &first_;
    while (entry* const each = link->load()) link = &each->next;
    link->store(new entry{std::move(target), filter});
    summarise();
  }

  // The sink is not called again. A null `target` stands for all.
  SOTTO_DETAIL_COLD void mark_removed(const output* target) noexcept {
    for (entry* each = first_.load(); each; each = each->next.load()) {
      if (!target || each->target.get() == target) each->removed.store(true);
    }
    has_removed_ = target != nullptr;
    summarise();
  }

  // Call it only while no sink is being called. It gives a list for destroy(), which runs code of
  // the user's, and so must be called under no lock.
  SOTTO_DETAIL_OUTLINE entry* take_removed() noexcept {
    entry* taken = nullptr;
    for (std::atomic<entry*>* link = &first_; has_removed_ && link->load();) {
      entry* const each = link->load();
      if (each->removed.load()) {
        link->store(each->next.exchange(std::exchange(taken, each)));
      } else {
        link = &each->next;
      }
    }
    has_removed_ = false;
    return taken;
  }

  SOTTO_DETAIL_COLD static void destroy(entry* list) noexcept {
    while (list) delete std::exchange(list, list->next.load());
  }

  // Gives the record to the sinks that take it. If a sink ends the thread, calling again goes on
  // with the next.
  SOTTO_DETAIL_OUTLINE void write(const routed_record& record) {
    for (entry* each = first_.load(); each; each = each->next.load()) {
      if (!each->filter.takes(record) || std::exchange(each->last_record, number_) == number_)
        continue;
      each->unflushed = true;
      call(*each, &record);
    }
    ++number_;
    count_step();
  }

  SOTTO_DETAIL_OUTLINE void flush() {
    for (entry* each = first_.load(); each; each = each->next.load()) {
      if (std::exchange(each->unflushed, false)) call(*each, nullptr);
    }
  }

  // Call it when a turn ends. If a call of a sink is still under way, the stack is unwinding
  // because that sink has ended the thread. It is then given up, and the result is true.
  bool blame_for_ended_thread() noexcept {
    if (!running_) return false;
    std::exchange(running_, nullptr)->ends_threads = true;
    warn("a sink ended the thread that called it, and gets no more records");
    return true;
  }

  SOTTO_DETAIL_COLD void begin_crash() noexcept {
    for (entry* each = first_.load(); each; each = each->next.load()) each->target->begin_crash();
  }

  // The call that was under way in the parent will not end in the child.
  void after_fork() noexcept {
    running_ = nullptr;
    ++number_;
  }

 private:
  // Gives the sink the record, or flushes it if there is none.
  SOTTO_DETAIL_OUTLINE void call(entry& sink, const routed_record* record) {
    tally fate = tally::lost;
    running_ = &sink;
    contain(
        [&] {
          if (sink.removed.load() || sink.ends_threads) return;
          record ? sink.target->write(*record) : sink.target->flush();
          fate = tally::written;
        },
        [&](const char* what) {
          if (!std::exchange(sink.has_thrown, true)) warn({"a sink threw an exception: ", what});
        });
    running_ = nullptr;
    if (record) sink.target->count(*record, fate);
    count_step();
  }

  void summarise() noexcept {
    routes_.assign([this](level severity) {
      route bits = 0;
      for (const entry* each = first_.load(); each; each = each->next.load())
        bits |= !each->removed.load() && severity <= each->filter.limit ? each->filter.bit : 0;
      return bits;
    });
  }

  route_summary routes_;
  std::atomic<entry*> first_{nullptr};
  bool has_removed_ = false;

  // Only the thread that calls the sinks changes the rest.
  alignas(128) std::atomic<std::uint64_t> steps_{0};
  std::uint64_t number_ = 1;
  entry* running_ = nullptr;
  record_counts counts_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
