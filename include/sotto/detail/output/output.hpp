// What the engine hands records to.
#pragma once

#include <atomic>
#include <string_view>

#include "../record/counts.hpp"
#include "../record/route.hpp"
#include "../render/resolved_record.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct backlogs;
struct file_slot;

struct routed_record : resolved_record {
  route destination;
  bool site_lasts;  // whether `origin` stays valid for the life of the process
};

// sotto's own records go to every output that is not exclusive and stands for no channel.
inline constexpr route notice_route = ~(to_recorder | channel_owner_bits | to_relay);

// Which records an output takes.
struct output_filter {
  route bit;
  std::uint32_t generation = 0;  // in which it was added, which is also its number
  level limit = level::all;
  const std::atomic<std::uint32_t>* latest_generation = nullptr;  // needed unless that is 0
  bool is_exclusive = false;

  bool takes(const routed_record& record) const noexcept {
    return (record.destination & bit) != 0 && record.origin.severity <= limit &&
           (generation_of(record.destination) >= (generation & generation_mask) || has_wrapped()) &&
           !(is_exclusive && record.destination == notice_route);
  }

  // Whether the generations in routes have started again from 0 since it was added.
  bool has_wrapped() const noexcept {
    return (latest_generation->load(std::memory_order_relaxed) ^ generation) > generation_mask;
  }
};

// Calls come one at a time. Unless it was added as running the user's code, it is called under the
// delivery lock, and so must not log, or wait without a limit.
class output {
 public:
  output() = default;
  output(const output&) = delete;
  output& operator=(const output&) = delete;
  virtual ~output() = default;

  // Before the first record, for an output that may fall behind.
  virtual void join(backlogs&) noexcept {}

  virtual void write(const routed_record&) = 0;
  virtual void flush() {}

  // For a client of the control socket: so many of its records never reached the queue.
  virtual void note_missed(std::uint64_t /*count*/) noexcept {}

  // The last flush before the process ends or the output is removed.
  virtual void finish() { flush(); }

  // In the child of a fork. What it has not yet written is the parent's to write.
  virtual void after_fork() noexcept {}

  // From here on calls come from a signal handler: they must not lock, and should not allocate.
  virtual void begin_crash() noexcept {}

  // For one that counts whole batches: the next record is a notice, which stats() leaves out.
  virtual void expect_notice() noexcept {}

  // Whether its records may show the names of their threads, which are then kept up to date.
  virtual bool shows_thread_names() const noexcept { return true; }

  void count_in(record_counts& counts) noexcept { counts_ = &counts; }
  void count(const routed_record& record, tally fate) const noexcept {
    if (record.destination != notice_route) counts_->add(fate);
  }

 private:
  record_counts* counts_ = nullptr;
};

// Who decides which of a file's verbose statements are on.
enum class threshold_source {
  specs,  // the main spec has an entry for the file
  owner,  // the owner of its channel alone
  both,   // that owner, and a spec that asks for some more
};

// What the settings decide in place of a channel's owner.
struct owner_overrides {
  std::string_view format;  // empty: its own
  bool console_has_spec;    // then it must not print there itself
};

// An output that supplies the defaults of one channel: the thresholds that the main spec leaves
// open, and the place of its records while the settings name no file or console. It is never
// destroyed. What these functions read may change only inside controls::change_owner.
class channel_owner : public output {
 public:
  virtual level threshold(std::string_view file) const = 0;
  // Is called, under the routing's lock, whenever a watched slot of the channel gets a threshold.
  virtual void follow_slot(file_slot&, level threshold, threshold_source) const noexcept = 0;
  virtual void overrule(const owner_overrides&) = 0;

  // Whether the record just written must reach the system at once.
  virtual bool wants_flush() const noexcept = 0;

  // A part of a failure's report, such as its backtrace. False if it is to be an ordinary record.
  virtual bool write_report(std::string_view title, std::string_view text) = 0;
};

// A warning of sotto's own, as a record. Allocates only when it is made.
class notice {
 public:
  SOTTO_DETAIL_COLD notice() : origin_(site{.severity = level::warning, .file = "sotto"}) {}

  // `text` is cut to fit.
  SOTTO_DETAIL_COLD routed_record make(std::string_view text, const thread_label& thread,
                                       std::int64_t time) noexcept {
    const char* end =
        encode(items_, item_role::operand, text.substr(0, sizeof items_ - text_item_overhead));
    const std::string_view items(items_, static_cast<std::size_t>(end - items_));
    return {{origin_, thread, time, items}, notice_route, false};
  }

 private:
  prepared_site origin_;
  char items_[512]{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
