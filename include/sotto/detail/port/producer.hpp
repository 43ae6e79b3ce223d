// Defines the producer: the part of a thread's state that its statements use directly, without a
// call into the back end.
#pragma once

#include <atomic>
#include <cstdint>

#include "../platform/cycles.hpp"
#include "../record/cycle_clock.hpp"
#include "../record/draft.hpp"
#include "../record/ring.hpp"
#include "call_site.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct span_pool;

// Caches the items that a thread's scopes add to each record. The cache is good for as long as the
// version of their list stays the same.
struct scope_cache {
  static constexpr std::size_t step = 16;  // `items` may be read in pieces of this size

  const std::atomic<std::uint64_t>* version = nullptr;  // null while no scope is open
  std::uint64_t cached_version = 0;
  std::string_view items{};
  bool has_no_secret = false;  // `items` have been searched for keys to redact
  condition_mask met = 0;      // the conditions that they and the process's fields meet, once known

  SOTTO_DETAIL_INLINE bool is_current() const noexcept {
    return version->load(std::memory_order_relaxed) == cached_version;
  }

  // Whether `items` are all that the scopes add now.
  SOTTO_DETAIL_INLINE bool is_complete() const noexcept { return !version || is_current(); }
};

// Only its own thread uses it, and so it has no lock; other threads touch only its atomic members.
// It is never freed, so a stale pointer to it is safe to test. Once its thread has ended, it passes
// to another.
struct producer {
  // A statement whose operand resumes on another thread takes its draft along, and that thread's
  // pool must not grow without end.
  static constexpr int spare_draft_limit = 32;

  // The back end changes this when the thread must attach again, as after a change of the settings.
  std::atomic<std::uint32_t> epoch{0};
  bool is_stand_in = false;  // it serves one statement that will be lost, and has no scopes
  bool edits = false;        // the settings have fields or keys to redact
  route must_submit = 0;     // a record with any of these bits goes to port::submit
  std::int64_t (*read_clock)(producer&) noexcept = nullptr;  // null for the cycle counter
  const std::atomic<bool>* writer_asleep = nullptr;
  draft* spare_drafts = nullptr;
  int spare_draft_count = 0;
  scope_cache scopes;

  // This writes to the thread's async queue, where each record holds its route and then its items.
  // It has no room while records must go to the back end.
  ring_writer queue;

  // This writes to the thread's chunk of the flight recording.
  ring_writer history;
  site_id last_recorded_site = 0;  // the recording describes the sites up to this one
  cycle_clock history_clock;
  // This returns the wall time, and gives history_clock a new sample.
  std::int64_t (*refresh_history_clock)(producer&) noexcept = nullptr;

  // These two matter only if it `edits`. The fields are items that lead every record. The function
  // is null while no key is to be redacted.
  std::string_view process_fields;
  bool (*may_hold_secret)(const producer&, std::string_view items) noexcept = nullptr;

  // These are the frames that are running a user's formatter, and they limit how deep formatters
  // may log. Other fibers' frames may be among them. A fiber that has moved to another thread
  // clears its entry from there, which is why they are atomic.
  std::atomic<const void*> formatter_frames[8]{};
  unsigned failures = 0;  // counts FATALs and failed checks

  span_pool* spans = nullptr;  // null until a span needs it

  // Returns the time as a queued record holds it, which may be a cycle_stamp.
  SOTTO_DETAIL_INLINE std::int64_t read_time() noexcept {
    return SOTTO_DETAIL_UNLIKELY(read_clock) ? read_clock(*this) : cycle_stamp(read_cycles());
  }

  // Takes an empty draft from the pool. `call` is null for a record that describes its own site.
  SOTTO_DETAIL_INLINE draft& take_draft(const call_site* call, site_id site,
                                        route destination) noexcept {
    if (SOTTO_DETAIL_UNLIKELY(!spare_drafts)) add_spare_draft();
    draft& record = *spare_drafts;
    spare_drafts = record.next_spare;
    --spare_draft_count;
    record.call = call;
    record.site = site;
    record.destination = destination;
    return record;
  }

  SOTTO_DETAIL_INLINE void return_draft(draft& record) noexcept {
    record.clear();
    record.next_spare = spare_drafts;
    spare_drafts = &record;
    ++spare_draft_count;
  }

 private:
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): there is no way on without these bytes
  SOTTO_DETAIL_COLD void add_spare_draft() noexcept { return_draft(*new draft); }
};

// A cached pointer to a thread's producer. It is stale once `epoch` differs from `state->epoch`.
struct cached_producer {
  producer* state;
  std::uint32_t epoch;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
