// Hands queued records back to the relays that made them. One output serves all the relays of a
// process, and each record names its own by the tag that is its last argument.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <utility>

#include "../port/relay_table.hpp"
#include "../port/shared_object.hpp"

SOTTO_DETAIL_IGNORE_FALSE_WARNINGS
#include "../platform/clock.hpp"
#include "../platform/module.hpp"
#include "../platform/process.hpp"
#include "../platform/thread.hpp"
#include "../render/message.hpp"
#include "../waiting/deadlines.hpp"
#include "output.hpp"
#include "record_maker.hpp"
#include "warning.hpp"
SOTTO_DETAIL_RESTORE_WARNINGS

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Lists the relays that exist, and says which is being called. The lock of controls::with_shared
// guards it, and it is never destroyed.
struct relay_table {
  struct entry {
    relay_target* target;
    bool is_unflushed = false;
  };

  template <class Use>
  static void with(controls& host, Use use) {
    with_shared_object<relay_table>(host, "relays", use);
  }

  std::map<std::uint64_t, entry> entries;
  std::uint64_t last_number = 0;
  std::atomic<bool> has_output{false};
  std::atomic<std::uint64_t> running{0};  // the target that is being called
  std::uintptr_t running_thread = 0;
  std::uint32_t running_process = 0;
};

// It runs the user's code, so sotto's thread for relays calls it, under no lock.
class SOTTO_DETAIL_LOCAL relay_output final : public output {
 public:
  relay_output(controls& host, const relay_table& relays) noexcept : host_(host), relays_(relays) {}

  void begin_crash() noexcept override { is_crashing_.store(true); }

  void write(const routed_record& source) override {
    std::uint64_t tag = 0;
    item_reader items(source.items);
    for (item each{}; items.read(each);) {
      if (each.role == item_role::argument && each.type == item_type::unsigned_integer)
        tag = load<std::uint64_t>(each.data);
    }
    message_.clear();
    append_message(message_, source.origin.plan(), source.items);
    if (is_crashing_.load()) return write_in_crash(source, tag);
    process_ = source.thread.process;
    const call current(*this, tag >> 8, true);
    if (!current.target) {
      if (!std::exchange(has_lost_, true))
        warn("a logger lost records: it was destroyed inside a sink, or behind a stalled one");
      return;
    }
    current.target->write_queued(bare_record(source, message_.view()),
                                 static_cast<std::uint8_t>(tag));
  }

  void flush() override {
    while (!is_crashing_.load() && !unflushed_.empty()) {
      const std::uint64_t number = unflushed_.back();
      unflushed_.pop_back();
      const call current(*this, number, false);
      if (current.target) current.target->flush_queued();
    }
  }

 private:
  // The table is read without its lock, which the crashed thread may hold. The target cannot go
  // away, since its relay's destructor first waits for the queues, which the crash handler keeps.
  void write_in_crash(const routed_record& source, std::uint64_t tag) {
    const auto found = relays_.entries.find(tag >> 8);
    if (found == relays_.entries.end()) return;
    found->second.target->write_in_crash(bare_record(source, message_.view()),
                                         static_cast<std::uint8_t>(tag));
  }

  // Keeps remove_relay waiting while it lives.
  struct call {
    call(relay_output& owner, std::uint64_t number, bool writes) {
      relay_table::with(owner.host_, [&](relay_table& relays) {
        table = &relays;
        const auto found = relays.entries.find(number);
        if (found == relays.entries.end()) return;
        if (!std::exchange(found->second.is_unflushed, writes)) owner.unflushed_.push_back(number);
        target = found->second.target;
        relays.running.store(number, std::memory_order_relaxed);
        relays.running_thread = thread_token();
        relays.running_process = owner.process_;
      });
    }
    call(const call&) = delete;
    call& operator=(const call&) = delete;
    ~call() { table->running.store(0, std::memory_order_release); }  // see await_relay

    relay_table* table = nullptr;
    relay_target* target = nullptr;  // null if it has been removed
  };

  controls& host_;
  const relay_table& relays_;
  std::atomic<bool> is_crashing_{false};
  buffer message_{1024};  // starts large, so that the crash handler seldom allocates
  array<std::uint64_t> unflushed_;
  std::uint32_t process_ = 0;
  bool has_lost_ = false;
};

SOTTO_DETAIL_BACK_END_BODY void keep_module(const void* address) noexcept {
  const host_guard guard;
  keep_loaded(address);
}

SOTTO_DETAIL_BACK_END_BODY std::uint64_t add_relay(controls& host, relay_target& target) {
  relay_table* table = nullptr;
  std::uint64_t number = 0;
  relay_table::with(host, [&](relay_table& relays) {
    table = &relays;
    number = ++relays.last_number;
    relays.entries.emplace(number, relay_table::entry{&target});
  });
  if (table->has_output.load()) return number;
  // Threads that race here each offer an output, and the engine keeps the first.
  static constexpr char in_this_module = 0;
  keep_module(&in_this_module);
  std::string error;
  host.add_output(
      {.target = new relay_output(host, *table), .runs_user_code = true, .serves_relays = true},
      error);
  table->has_output.store(true);
  return number;
}

SOTTO_DETAIL_BACK_END_BODY bool await_relay(controls& host, std::uint64_t number) noexcept {
  const host_guard guard;
  for (bool has_waited = false;; has_waited = true) {
    bool is_running = false;
    relay_table::with(host, [&](relay_table& relays) {
      // In the child of a fork, the parent's call never ends.
      is_running = relays.running.load(std::memory_order_acquire) == number &&
                   relays.running_thread != thread_token() &&
                   relays.running_process == process_id();
    });
    if (!is_running) return has_waited;
    sleep_ms(deadline::nap_ms);
  }
}

SOTTO_DETAIL_BACK_END_BODY void remove_relay(controls& host, std::uint64_t number) noexcept {
  const host_guard guard;
  relay_table::with(host, [&](relay_table& relays) { relays.entries.erase(number); });
  await_relay(host, number);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
