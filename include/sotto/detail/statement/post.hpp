// Hands a finished record over. The fast path writes it straight into the thread's async queue, or
// into its chunk of the recording, or both. Any other record goes to port::submit.
//
// The functions that lead to port::submit are not noexcept. It throws nothing, but a sink may end
// the thread, which unwinds the stack.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "../port/draft_pool.hpp"
#include "../values/deferred.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// These are compiled with the back end (entry_points.hpp), so that no source file spends time on
// steps that few statements take.

// Publishes a record that is to be recorded. `time` is as read_time() gave it.
SOTTO_DETAIL_BACK_END void publish_recorded(producer&, route, char* items,
                                            std::int64_t time) noexcept;
// Copies the process's fields and the scopes' items.
SOTTO_DETAIL_BACK_END void copy_edited_lead(const producer&, char* to) noexcept;
// Serves a statement's first use, and the later statements of a line. It may run the user's
// operator new, so the producer must be looked up afterwards.
SOTTO_DETAIL_BACK_END site_id find_site(const call_site&, std::string_view format) noexcept;

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD void wake_writer() noexcept { the_port().wake_writer(); }

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE void publish_queued(producer& self, char* items,
                                                           std::int64_t time) noexcept {
  self.queue.publish(items - sizeof(route), time);
  // No hardware fence: the writer looks once more, well after it has raised the flag.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (SOTTO_DETAIL_UNLIKELY(self.writer_asleep->load(std::memory_order_relaxed))) wake_writer();
}

// Publishes a record in the recording. One that is printed too has been written to the queue, and
// is copied from there.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE void publish_recorded_at(producer& self, route destination,
                                                                char* items, std::int64_t wall_time,
                                                                std::int64_t queued_time) noexcept {
  if (!is_delivered(destination)) return self.history.publish(items, wall_time);
  constexpr std::size_t overhead = sizeof(record_header) + sizeof(route);
  const auto header = load<record_header>(items - overhead);
  self.history.write(header.site, {items, header.size - overhead}, wall_time);
  publish_queued(self, items, queued_time);
}

// The fast path calls read_time() and begin_record(), writes the items, and calls publish(). It has
// no lock, no system call and no atomic read-modify-write. The time comes first, since the
// processor can then do the rest while it reads its counter.

// Returns where the items go, or null if the record must take the slow path. Up to
// scope_cache::step bytes past their end may be written too. The route must have no bit of
// `must_submit`. If the producer `edits`, the caller must have found no secret in the items, and
// must write the process's fields before them. The search comes first, since a recording shows even
// the bytes that were never published.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE char* begin_record(producer& self, route destination,
                                                          site_id site, std::size_t size) noexcept {
  constexpr std::size_t slack = scope_cache::step;
  if (SOTTO_DETAIL_UNLIKELY(destination & to_recorder)) {
    // The subtraction wraps for self_described. Such a record may hold a time of its own, which the
    // back end must move to its header.
    if (site - 1 >= self.last_recorded_site || !self.history.fits(size + slack)) return nullptr;
    if (!is_delivered(destination)) return self.history.begin(site, size);
  }
  if (SOTTO_DETAIL_UNLIKELY(!self.queue.fits(sizeof destination + size + slack))) return nullptr;
  return store(self.queue.begin(site, sizeof destination + size), destination);
}

// Whether the value is sure to need no redaction. Numbers and strings have no keys.
template <class Plain>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE bool has_no_secret(
    [[maybe_unused]] const producer& self, [[maybe_unused]] const Plain& value) noexcept {
  if constexpr (is_scalar_item<Plain>) {
    return true;
  } else if constexpr (one_of<Plain, encoded_items>) {
    return !self.may_hold_secret || value.bytes.empty() || !self.may_hold_secret(self, value.bytes);
  } else {
    return !self.may_hold_secret;
  }
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE void publish(producer& self, route destination, char* items,
                                                    std::int64_t time) noexcept {
  if (SOTTO_DETAIL_UNLIKELY(destination & to_recorder))
    return publish_recorded(self, destination, items, time);
  publish_queued(self, items, time);
}

// Returns the id by which records name the statement that has this call site and this format.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE site_id site_id_of(const call_site& call,
                                                          std::string_view format) noexcept {
  const site_id first = call.site_if_first(format);
  return SOTTO_DETAIL_LIKELY(first != self_described) ? first : find_site(call, format);
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft* open_draft_slowly(const call_site& call,
                                                                 std::string_view format) {
  const site_id site = site_id_of(call, format);
  return start_draft(this_producer(), &call, site, nullptr,
                     call.destination.load(std::memory_order_relaxed));
}

// Returns a draft that holds the thread's scopes, which the caller must pass to post_draft or
// return_draft. Opening one may throw, since it runs the formatters of scopes.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft* open_draft(const call_site& call,
                                                          std::string_view format) {
  const site_id site = call.site_if_first(format);
  producer* self = producer_if_cached();
  if (SOTTO_DETAIL_UNLIKELY(site == self_described || !self || !self->spare_drafts ||
                            self->scopes.version)) {
    return open_draft_slowly(call, format);
  }
  return &self->take_draft(&call, site, call.destination.load(std::memory_order_relaxed));
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft* open_draft(const call_site& call) {
  return open_draft(call, {});
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft* open_draft(const site& origin, route destination) {
  return start_draft(this_producer(), nullptr, self_described, &origin, destination);
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void submit_draft(draft* record) {
  const draft_holder holder{record};
  the_port().submit(this_producer(), record->destination, record->site, record->items());
}

// Sends the record on its route, and gives the draft back to the pool.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void post_draft(draft* record) {
  producer* self = producer_if_cached();
  const route destination = record->destination;
  if (SOTTO_DETAIL_UNLIKELY(!self || (destination & self->must_submit) != 0 ||
                            self->spare_draft_count >= producer::spare_draft_limit)) {
    return submit_draft(record);
  }
  const std::int64_t time = self->read_time();
  std::size_t lead = 0;
  if (SOTTO_DETAIL_UNLIKELY(self->edits)) {
    // A record that describes its own site is left to port::submit, since its fields go after that.
    if (record->site == self_described ||
        !has_no_secret(*self, encoded_items{record->keyed_items()})) {
      return submit_draft(record);
    }
    lead = self->process_fields.size();
  }
  const std::string_view content = record->items();
  char* const items = begin_record(*self, destination, record->site, lead + content.size());
  if (SOTTO_DETAIL_UNLIKELY(!items)) return submit_draft(record);
  if (SOTTO_DETAIL_UNLIKELY(lead != 0)) copy_bytes(items, self->process_fields);
  copy_bytes(items + lead, content);
  self->return_draft(*record);
  publish(*self, destination, items, time);
}

template <class... Held>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft* open_with_arguments(const call_site& call,
                                                                   std::string_view format,
                                                                   Held... values) {
  draft* record = open_draft(call, format);
  (record->add(item_role::argument, encodable(values)), ...);
  return record;
}

// These are open_draft, draft::add and post_draft, compiled as part of the back end. So a source
// file whose statements are only formats need not compile the code of drafts.
namespace slow_post {
SOTTO_DETAIL_BACK_END draft* start(const call_site&, std::string_view format);
SOTTO_DETAIL_BACK_END void add(draft&, bool) noexcept;
SOTTO_DETAIL_BACK_END void add(draft&, char) noexcept;
SOTTO_DETAIL_BACK_END void add(draft&, std::int64_t) noexcept;
SOTTO_DETAIL_BACK_END void add(draft&, std::uint64_t) noexcept;
SOTTO_DETAIL_BACK_END void add(draft&, float) noexcept;
SOTTO_DETAIL_BACK_END void add(draft&, double) noexcept;
SOTTO_DETAIL_BACK_END void add(draft&, address) noexcept;
SOTTO_DETAIL_BACK_END void add(draft&, std::string_view) noexcept;
SOTTO_DETAIL_BACK_END void add(draft&, encoded_items) noexcept;
SOTTO_DETAIL_BACK_END void finish(draft*);
}  // namespace slow_post

// Gives a short record of sync mode to the back end from the stack, which saves a tenth of its
// instructions. Returns false if it needs a draft.
template <class... Plain>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE bool try_submit(const call_site& call,
                                                       std::string_view format,
                                                       const Plain&... plain) {
  char items[256];
  const site_id site = call.site_if_first(format);
  const route destination = call.destination.load(std::memory_order_relaxed);
  producer* self = producer_if_cached();
  if (site == self_described || !self || (destination & self->must_submit) == 0 ||
      self->scopes.version || (encoded_size(plain) + ... + std::size_t{0}) > sizeof items) {
    return false;
  }
  char* end = items;
  ((end = encode(end, item_role::argument, plain)), ...);
  the_port().submit(*self, destination, site,
                    {sizeof...(plain) == 0 ? "" : items, static_cast<std::size_t>(end - items)});
  return true;
}

template <class... Held>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void post_outside_ring(const call_site& call,
                                                               std::string_view format,
                                                               Held... values) {
  if (try_submit(call, format, encodable(values)...)) return;
  draft* const record = slow_post::start(call, format);
  (slow_post::add(*record, encodable(values)), ...);
  slow_post::finish(record);
}

// Writes a format's arguments straight into a ring. Returns false if they must take the slow path.
template <class... Plain>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE bool try_post(const call_site& call, std::string_view format,
                                                     const Plain&... plain) noexcept {
  const site_id site = site_id_of(call, format);
  producer* self = producer_if_cached();
  const route destination = call.destination.load(std::memory_order_relaxed);
  if (SOTTO_DETAIL_UNLIKELY(!self || (destination & self->must_submit) != 0)) return false;
  const std::int64_t time = self->read_time();
  scope_cache& scopes = self->scopes;
  if (SOTTO_DETAIL_UNLIKELY(scopes.version) && !scopes.is_current()) return false;
  std::size_t lead = scopes.items.size();
  if (SOTTO_DETAIL_UNLIKELY(self->edits)) {
    if (SOTTO_DETAIL_UNLIKELY(lead != 0 && !scopes.has_no_secret)) {
      scopes.has_no_secret = has_no_secret(*self, encoded_items{scopes.items});
      if (!scopes.has_no_secret) return false;
    }
    if (!(has_no_secret(*self, plain) && ...)) return false;
    lead += self->process_fields.size();
  }
  char* const items = begin_record(*self, destination, site, (encoded_size(plain) + ... + lead));
  if (SOTTO_DETAIL_UNLIKELY(!items)) return false;
  if (SOTTO_DETAIL_UNLIKELY(lead != 0)) {
    if (self->edits) {
      copy_edited_lead(*self, items);
    } else {
      for (std::size_t at = 0; at < lead; at += scope_cache::step)
        std::memcpy(items + at, scopes.items.data() + at, scope_cache::step);
    }
  }
  [[maybe_unused]] char* to = items + lead;
  ((to = encode(to, item_role::argument, plain)), ...);
  publish(*self, destination, items, time);
  return true;
}

// Posts a statement that has only a format and arguments that are numbers and strings.
template <class... Held>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void post_arguments(const call_site& call,
                                                            std::string_view format,
                                                            Held... values) {
  if (SOTTO_DETAIL_UNLIKELY(!try_post(call, format, encodable(values)...)))
    post_outside_ring(call, format, values...);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
