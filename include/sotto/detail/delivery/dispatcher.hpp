// Handing each record to the outputs on its route.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <string>

#include "../output/console.hpp"
#include "../platform/process.hpp"
#include "../record/ring.hpp"
#include "../render/site_table.hpp"
#include "sink_runner.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It owns sotto's own outputs, and posts records for the user's. It needs the delivery lock, and
// never waits for an output.
class dispatcher {
 public:
  // `generation` is that of the routes which are current.
  SOTTO_DETAIL_COLD dispatcher(const site_table& sites,
                               const std::atomic<std::uint32_t>& generation, delivery_host& host,
                               sink_runner& sinks, sink_runner& relays)
      : sites_(sites), generation_(generation), host_(host), sinks_(sinks), relays_(relays) {
    // The scratch site starts large, so that a signal handler need not allocate.
    const char room[1024]{};
    own_site_.assign({.format = {room, sizeof room}});
  }
  dispatcher(const dispatcher&) = delete;
  dispatcher& operator=(const dispatcher&) = delete;
  SOTTO_DETAIL_COLD ~dispatcher() {
    for (const place& each : places_) delete each.target;
  }

  standard_streams& streams() noexcept { return streams_; }

  // With `for_owners` the level also decides for channel owners, in place of their own rules.
  void set_flush_level(level severity, bool for_owners) noexcept {
    flush_level_ = severity;
    overrules_owners_ = for_owners;
  }

  SOTTO_DETAIL_COLD void add(std::unique_ptr<output> target, const output_filter& filter) {
    target->join(streams_.waiting);
    target->count_in(streams_.waiting.counts);
    places_.reserve(1);
    places_.push_back({target.release(), filter});
  }

  SOTTO_DETAIL_COLD void remove(const output* target) {
    for (std::size_t i = places_.size(); i-- > 0;) {
      if (places_[i].target != target) continue;
      run(places_[i], &output::finish);
      delete target;
      places_.erase(i);
    }
  }

  // Looks up the record's site. `scratch` holds that of a record which describes its own. It needs
  // no lock.
  SOTTO_DETAIL_INLINE routed_record resolve(const stored_record& record, const thread_label& thread,
                                            route destination, prepared_site& scratch) const {
    const bool lasts = SOTTO_DETAIL_LIKELY(record.site != self_described);
    std::int64_t time = record.time;
    std::string_view items = record.items;
    bool has_given_time = false;
    if (!lasts) {
      item_reader rest(take_site(items, scratch));
      has_given_time = read_given_time(rest, time);
      items = rest.rest();
    }
    return {{lasts ? sites_[record.site] : scratch, thread, time, items, has_given_time},
            destination,
            lasts};
  }

  // A statement reads its route before its operands run. If a sink has come or gone since, the
  // record takes the route that it would have now, so that a change of sinks loses nothing.
  SOTTO_DETAIL_INLINE void renew_route(routed_record& record) const {
    const std::uint32_t current = generation_.load(std::memory_order_relaxed) & generation_mask;
    if (SOTTO_DETAIL_UNLIKELY(generation_of(record.destination) != current) && !is_crashing_)
      record.destination = host_.renew_route(record.destination, record.origin);
  }

  // Gives the record to sotto's own outputs. Returns whether a flush is due.
  SOTTO_DETAIL_INLINE bool write(const routed_record& record) {
    bool due = false;
    for (place& each : places_) {
      if (!each.filter.takes(record)) continue;
      const bool is_offered = SOTTO_DETAIL_UNLIKELY(has_backlog());
      if (is_offered) streams_.waiting.offered = {&record, &each.filter};
      contain([&] { each.target->write(record); },
              [&](const char* what) {
                complain(each, what);
                each.target->count(record, tally::lost);
              });
      if (is_offered) streams_.waiting.offered = {};
      due |= SOTTO_DETAIL_UNLIKELY(each.filter.bit & channel_owner_bits) && !overrules_owners_
                 ? static_cast<const channel_owner*>(each.target)->wants_flush()
                 : is_urgent(record);
    }
    return due;
  }

  SOTTO_DETAIL_COLD bool shows_thread_names() const noexcept {
    for (const place& each : places_) {
      if (each.target->shows_thread_names()) return true;
    }
    return sinks_.wants(every_bit, level::fatal);
  }

  bool is_urgent(const routed_record& record) const noexcept {
    return record.origin.severity <= flush_level_;
  }

  // These two also post the record to the user's sinks and to the relays.
  SOTTO_DETAIL_INLINE void write_queued(const stored_record& record, const thread_label& thread,
                                        route destination) {
    routed_record routed = resolve(record, thread, destination, own_site_);
    renew_route(routed);
    write_and_post(routed);
  }
  SOTTO_DETAIL_COLD void write_notice(std::string_view text, const thread_label& thread) {
    write_and_post(announce_notice(text, thread));
  }

  SOTTO_DETAIL_OUTLINE void flush() {
    for (place& each : places_) run(each, &output::flush);
    // A stream's backlog may be that of an output which is gone.
    if (SOTTO_DETAIL_UNLIKELY(has_backlog())) flush_backlogs();
  }

  // Counts a record that was not queued. Safe on any thread. pass_on_missed() tells the clients on
  // the route.
  void count_missed(route destination) noexcept {
    for (route bits = destination & client_bits; bits != 0; bits &= bits - 1)
      missed_by(bits).fetch_add(1, std::memory_order_relaxed);
  }

  SOTTO_DETAIL_OUTLINE void pass_on_missed() noexcept {
    for (const place& each : places_) {
      if ((each.filter.bit & client_bits) != 0)
        each.target->note_missed(missed_by(each.filter.bit).exchange(0));
    }
  }

  // It needs no heap, which a crash may have broken.
  SOTTO_DETAIL_COLD void write_drops(std::uint64_t count, const char* cause,
                                     const thread_label& thread) {
    char text[96];
    const int size = std::snprintf(text, sizeof text, "sotto dropped %llu records: %s",
                                   static_cast<unsigned long long>(count), cause);
    write_notice({text, static_cast<std::size_t>(size)}, thread);
  }

  // Tells the outputs of the records that the sinks or the relays were too slow for. Unless `all`,
  // a gap that is still growing is left for later. Returns whether there were any.
  SOTTO_DETAIL_OUTLINE bool report_drops(bool all) {
    const std::uint64_t count = sinks_.take_drops(all) + relays_.take_drops(all);
    if (count == 0) return false;
    write_drops(count, "a sink was too slow", {process_id(), thread_id(), "sotto"});
    return true;
  }

  bool has_backlog() const noexcept { return streams_.waiting.first != nullptr; }
  wait_ticket take_ticket() noexcept { return streams_.waiting.next_ticket++; }

  // The descriptor of a destination that has yet to write a record with such a ticket, or -1.
  // One that has made no progress for `patience_ms` does not count.
  SOTTO_DETAIL_COLD int find_backlog(ticket_range wanted, int patience_ms) const noexcept {
    int found = -1;
    for (destination* each = streams_.waiting.first; each; each = each->next_backlog()) {
      if (!each->has_stalled(patience_ms) && each->holds(wanted)) found = each->descriptor();
    }
    return found;
  }

  // Whether any destination has yet to write a record with such a ticket, stalled or not.
  SOTTO_DETAIL_COLD bool holds(ticket_range wanted) const noexcept {
    const destination* each = streams_.waiting.first;
    while (each && !each->holds(wanted)) each = each->next_backlog();
    return each != nullptr;
  }

  // The descriptor of one that has not stalled, and whose backlog is too full for a statement with
  // this route and level.
  SOTTO_DETAIL_COLD int find_full(route statement, level severity) const noexcept {
    for (destination* each = streams_.waiting.first; each; each = each->next_backlog()) {
      if (each->is_full_for(statement, severity) && !each->has_stalled()) return each->descriptor();
    }
    return -1;
  }

  SOTTO_DETAIL_COLD void flush_backlogs() const {
    for (destination* each = streams_.waiting.first; each;)
      std::exchange(each, each->next_backlog())->flush();
  }

  // The last flush. What a stalled stream still holds is given up, and the other outputs say so.
  SOTTO_DETAIL_COLD void finish(const thread_label& thread, int patience_ms) {
    array<destination*> stalled;
    for (destination* each = streams_.waiting.first; each; each = each->next_backlog()) {
      if (each->has_stalled(patience_ms)) stalled.push_back(each);
    }
    for (destination* each : stalled) {
      const std::string lost = each->give_up();
      if (lost.empty()) continue;
      write(announce_notice(concat({"sotto ", lost}), thread));
      if (each != &streams_.error) warn(lost);
    }
    streams_.waiting.stream_stall_ms = patience_ms;
    streams_.waiting.rules.stall_ms = (std::min)(streams_.waiting.rules.stall_ms, patience_ms);
    streams_.waiting.is_exiting = true;
    for (place& each : places_) run(each, &output::finish);
  }

  SOTTO_DETAIL_COLD void after_fork() noexcept {
    streams_.output.after_fork();
    streams_.error.after_fork();
    for (const place& each : places_) each.target->after_fork();
  }

  // From here on the user's sinks are left out. So are the relays after a second call, which means
  // that the drain has failed: posting takes a lock and may allocate.
  SOTTO_DETAIL_COLD void begin_crash() noexcept {
    posts_to_relays_ = !is_crashing_;
    if (std::exchange(is_crashing_, true)) return;
    streams_.output.begin_crash();
    streams_.error.begin_crash();
    for (const place& each : places_) each.target->begin_crash();
  }

 private:
  struct place {
    output* target;  // is owned, though an `array` cannot hold a unique_ptr
    output_filter filter;
    bool has_thrown = false;
  };

  // The count for the client that has the lowest of these bits.
  std::atomic<std::uint64_t>& missed_by(route bits) noexcept {
    return missed_[__builtin_ctzll(bits & client_bits) - __builtin_ctzll(client_bits)];
  }

  SOTTO_DETAIL_OUTLINE static std::string_view take_site(std::string_view content,
                                                         prepared_site& origin) {
    item_reader items(content);
    origin.assign(read_site(items).value_or(site{}));
    return items.rest();
  }

  // Makes a notice, and tells the outputs that it is coming. It must be the next record written.
  SOTTO_DETAIL_COLD routed_record announce_notice(std::string_view text,
                                                  const thread_label& thread) {
    const routed_record record = notice_.make(text, thread, wall_time());
    for (const place& each : places_) {
      if (each.filter.takes(record)) each.target->expect_notice();
    }
    return record;
  }

  SOTTO_DETAIL_INLINE void write_and_post(const routed_record& record) {
    write(record);
    if (SOTTO_DETAIL_UNLIKELY(sinks_.wants(record)) && !is_crashing_) sinks_.post(record);
    if (SOTTO_DETAIL_UNLIKELY(record.destination & to_relay) && posts_to_relays_)
      relays_.post(record);
  }

  SOTTO_DETAIL_INLINE static void run(place& each, void (output::*step)()) {
    contain([&] { (each.target->*step)(); }, [&](const char* what) { complain(each, what); });
  }

  SOTTO_DETAIL_COLD static void complain(place& each, const char* what) {
    if (!std::exchange(each.has_thrown, true)) warn({"an output failed: ", what});
  }

  const site_table& sites_;
  const std::atomic<std::uint32_t>& generation_;
  delivery_host& host_;
  sink_runner& sinks_;
  sink_runner& relays_;
  standard_streams streams_;
  array<place> places_;
  level flush_level_ = level::all;
  bool overrules_owners_ = false;
  bool is_crashing_ = false;
  bool posts_to_relays_ = true;
  prepared_site own_site_;
  notice notice_;
  std::atomic<std::uint64_t> missed_[client_limit]{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
