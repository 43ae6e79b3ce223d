// Implements sotto::relay, whose header has the contracts. It finds a statement's call site, and
// then either posts the record, or tells the caller to write it.
//
// A statement calls offer() or defer(). If the result has a route, the caller formats the message
// and calls finish(), which returns true if the caller must write it to the logger's own outputs.
// A "given" site is one whose place and format come at run time (port/given_site.hpp).
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "../port/relay_table.hpp"
#include "../values/text_or_null.hpp"
#include "../waiting/deadlines.hpp"
#include "format.hpp"
#include "gate.hpp"
#include "given_record.hpp"
#include "post.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A statement that has been offered to a relay, and still needs its message if it has a route.
struct offered_statement {
  found_site found{};
  // A hash of the arguments' types, or 0. By calling finish() the caller shows that the format
  // works with them, so they become the site's `proven_types`, and later calls may be deferred.
  std::uint64_t types = 0;
};

// `Statement` is relay::statement. It is thread-safe, except for queue_in_any_mode(), which must
// precede the first statement. It has no lock: the table of sites and the hints, which the back end
// publishes, are made to be read without one.
template <class Statement>
class relay_front {
 public:
  SOTTO_DETAIL_OUTLINE relay_front(std::string_view name, relay_target& own)
      : hints_(the_port().hints()),
        channel_(the_port().name_channel(name)),
        number_(add_relay(the_controls(), own)) {
    if (channel_.to_report == named_channel::flaw::one_too_many)
      print_warning("there are too many loggers' names; new ones use the channel 'overflow'");
  }
  relay_front(const relay_front&) = delete;
  relay_front& operator=(const relay_front&) = delete;

  ~relay_front() {
    if (has_queued()) {
      do the_controls().flush();
      while (await_relay(the_controls(), number_));
    }
    remove_relay(the_controls(), number_);
  }

  void queue_in_any_mode(bool drops) noexcept {
    queues_ = &hints_.allows_queueing;
    overflow_bit_ = drops ? may_drop : 0;
    the_controls().expect_queued_records();
  }

  SOTTO_DETAIL_INLINE level loudest_asked() const noexcept {
    return hints_.asked.load(std::memory_order_relaxed);
  }

  bool has_queued() const noexcept { return has_queued_.load(std::memory_order_relaxed); }

  SOTTO_DETAIL_OUTLINE offered_statement offer(const Statement& here) const {
    return {find(here, whole_text)};
  }

  // Posts the arguments unformatted if it can, and then returns a statement that has no route.
  template <class... Held>
  SOTTO_DETAIL_OUTLINE offered_statement defer(const Statement& here, std::string_view format,
                                               bool has_c_string, Held... values) {
    const found_site found = find(here, format);
    const auto [destination, kept] = found;
    // If conditions have given it another route, the record goes as text, which takes any route.
    if (destination == 0 || !kept ||
        destination != kept->destination.load(std::memory_order_relaxed))
      return {found};
    constexpr std::uint64_t types = types_of<Held...>();
    if (SOTTO_DETAIL_UNLIKELY(kept->proven_types.load(std::memory_order_relaxed) != types))
      return {found, has_c_string && may_ask_for_address(format) ? 0 : types};
    if (((destination & to_relay) != 0 && !may_queue(here)) || here.time != decltype(here.time)())
      return {found};
    note_queued(destination);
    const std::string_view bound = kept->identity.format;
    if (try_post(*kept, bound, encodable(values)..., tag_for(here))) return {};
    // Only the slow path need ask this, because inside a sink the queue has no room.
    if (is_for_caller(destination, here)) return {found};
    post_slowly(*kept, values..., tag_for(here));
    return {};
  }

  SOTTO_DETAIL_INLINE bool finish(const offered_statement& offered, const Statement& here,
                                  std::string_view message) {
    const found_site& found = offered.found;
    if (offered.types != 0) store_if_new(found.kept->proven_types, offered.types);
    const bool writes = is_for_caller(found.destination, here);
    const route rest = found.destination & (writes ? ~to_relay : ~route{0});
    if ((rest & every_bit) != 0) post_text(rest, here, message);
    if (writes && has_queued()) settle_all();
    return writes;
  }

  // Queues a record with no message, which only carries `note.note` to the target, as a request to
  // flush does. Returns false if nothing can be queued now.
  SOTTO_DETAIL_OUTLINE bool queue_note(const Statement& note) {
    if (is_for_caller(to_relay, note)) return false;
    post_text(to_relay, note, {});
    return true;
  }

  void await_target() const noexcept {
    if (!has_queued()) return;
    do settle_all();
    while (await_relay(the_controls(), number_));
  }

  static void settle_all() noexcept {
    if (!is_inside_sink()) the_controls().flush(deadline::brief_ms);
  }

 private:
  // The format of a record whose one argument is its finished message.
  static constexpr std::string_view whole_text = "{}";

  // It stores nothing if the value is there already, so that the cores go on sharing the cache
  // line.
  template <class Value>
  SOTTO_DETAIL_INLINE static void store_if_new(std::atomic<Value>& kept, Value value) noexcept {
    if (kept.load(std::memory_order_relaxed) != value) kept.store(value, std::memory_order_release);
  }

  template <class... Held>
  static consteval std::uint64_t types_of() {
    std::uint64_t hash = sizeof...(Held);
    ((hash = hash_step(hash, 0x100 + static_cast<std::uint64_t>(
                                         type_of(decltype(encodable(std::declval<Held>())){})))),
     ...);
    return hash;
  }

  static bool is_inside_sink() noexcept { return the_port().is_inside_sink(this_producer()); }

  SOTTO_DETAIL_INLINE site site_of(const Statement& here, std::string_view format) const noexcept {
    return {louder(here.level, level::error), here.line,     text_or_null(here.file).view,
            text_or_null(here.function).view, channel_.name, format};
  }

  SOTTO_DETAIL_INLINE given_identity identity_of(const Statement& here,
                                                 std::string_view format) const noexcept {
    return {key_of(here.line, here.level),
            channel_.number,
            here.is_on,
            reinterpret_cast<std::uintptr_t>(here.file),
            reinterpret_cast<std::uintptr_t>(here.function),
            format};
  }

  SOTTO_DETAIL_INLINE found_site find(const Statement& here, std::string_view format) const {
    // Pairs with the release in site_registry::bind_given.
    const given_table* const table = hints_.sites.load(std::memory_order_acquire);
    if (SOTTO_DETAIL_LIKELY(table && here.has_literal_place)) {
      const given_site* const known =
          table->find(identity_of(here, format), [](const given_site&) { return true; });
      if (SOTTO_DETAIL_LIKELY(known)) return routed(*known);
    }
    return find_slowly(table, here, format);
  }

  // Takes a lock only for a site that the table lacks.
  SOTTO_DETAIL_OUTLINE found_site find_slowly(const given_table* table, const Statement& here,
                                              std::string_view format) const {
    const site origin = site_of(here, format);
    given_identity wanted = identity_of(here, format);
    if (!here.has_literal_place) {
      wanted.file = hash_text(origin.file) & UINTPTR_MAX;
      wanted.function = 0;
    }
    const given_site* const known = find_by_text(table, wanted, origin);
    if (known) return routed(*known);
    const found_site bound = the_port().bind_given(wanted, origin);
    return bound.kept ? routed(*bound.kept) : bound;
  }

  SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE static found_site routed(
      const given_site& known) noexcept {
    const call_site* const chosen = admit_found(known, nullptr);
    return {chosen ? chosen->destination.load(std::memory_order_relaxed) : 0, &known};
  }

  SOTTO_DETAIL_INLINE bool may_queue(const Statement& here) const noexcept {
    return here.may_queue && queues_->load(std::memory_order_relaxed);
  }

  // Whether the caller has to write the record to the logger's own outputs, at once.
  SOTTO_DETAIL_INLINE bool is_for_caller(route destination, const Statement& here) const noexcept {
    return (destination & to_relay) != 0 && (!may_queue(here) || is_inside_sink());
  }

  SOTTO_DETAIL_INLINE std::uint64_t tag_for(const Statement& here) const noexcept {
    return relay_tag(number_, here.note);
  }

  SOTTO_DETAIL_INLINE void note_queued(route destination) noexcept {
    if ((destination & to_relay) != 0) store_if_new(has_queued_, true);
  }

  // Only the slow path can find a queue full, so only its records need `may_drop`.
  SOTTO_DETAIL_INLINE route with_overflow_bit(route destination) const noexcept {
    return destination | ((destination & to_relay) != 0 ? overflow_bit_ : 0);
  }

  template <class... Held>
  SOTTO_DETAIL_OUTLINE void post_slowly(const given_site& kept, Held... values) const {
    draft* const made = slow_post::start(kept, kept.identity.format);
    made->destination = with_overflow_bit(made->destination);
    (slow_post::add(*made, encodable(values)), ...);
    slow_post::finish(made);
  }

  // A record that has a time of its own, or whose site is not kept, describes its site itself.
  SOTTO_DETAIL_OUTLINE void post_text(route destination, const Statement& here,
                                      std::string_view message) {
    const std::int64_t time = here.time.time_since_epoch().count();
    const given_site* const kept = time == 0 ? offer(here).found.kept : nullptr;
    draft* const made = kept ? open_draft(*kept, kept->identity.format)
                             : open_given(site_of(here, whole_text), time);
    made->destination = with_overflow_bit(destination);
    made->add(item_role::argument, message);
    made->add(item_role::argument, tag_for(here));
    note_queued(destination);
    post_draft(made);
  }

  const relay_hints& hints_;
  const std::atomic<bool>* queues_ = &hints_.is_async;  // says whether its records are queued now
  route overflow_bit_ = 0;
  named_channel channel_;
  std::uint64_t number_;
  std::atomic<bool> has_queued_{false};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
