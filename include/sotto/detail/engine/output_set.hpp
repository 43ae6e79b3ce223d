// Adding and removing outputs: those of the settings, those of add_sink, channels' owners, and
// clients of the control socket.
#pragma once

#include <memory>
#include <string>

#include "../delivery/delivery.hpp"
#include "../files/file.hpp"
#include "../routing/routing.hpp"
#include "../settings/settings.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It decides which outputs there are, and keeps the routing in step with them. The dispatcher and
// the sink runners own them. Thread-safe: the delivery lock guards it.
class output_set {
 public:
  SOTTO_DETAIL_COLD output_set(delivery& records, routing& routes) noexcept
      : delivery_(records), routing_(routes) {}

  // Sets up the console and the file of the settings. Returns why the file cannot be opened.
  SOTTO_DETAIL_COLD std::string apply(const delivery::drained_lock& drained,
                                      const settings_change& change) {
    const setting_values& now = change.now;
    const bool has_file = !now.file.value.empty();
    const bool has_spec =
        now.console.value != console_target::off && has_entries(now.console_spec.value);
    const bool is_auto = now.console.value == console_target::automatic;
    const bool has_console =
        is_auto ? has_spec || !has_file : now.console.value != console_target::off;
    const bool is_new = change.alters(&setting_values::file, &setting_values::file_size,
                                      &setting_values::file_count, &setting_values::file_period,
                                      &setting_values::console, &setting_values::format,
                                      &setting_values::console_spec, &setting_values::file_age,
                                      &setting_values::file_permissions) ||
                        change.given.file_on_rotate.is_set;
    std::unique_ptr<selection> console_spec;
    if (is_new) {
      dispatcher& outputs = drained.outputs();
      outputs.remove(std::exchange(console_, nullptr));
      // Records for a file that cannot be opened go to stderr, unless they are all there already.
      const bool is_copied =
          has_console && !has_spec && now.console.value != console_target::standard_output;
      auto opened = has_file ? make_file(now, now.format.value, !is_copied) : nullptr;
      if (opened && file_) opened->take_over_from(*file_);
      outputs.remove(std::exchange(file_, opened.get()));
      if (opened) outputs.add(std::move(opened), {to_file});
      if (has_console) {
        auto console = make_console(now.console.value, now.format.value);
        console_ = console.get();
        outputs.add(std::move(console), {to_console});
      }
      if (has_spec) {
        console_spec =
            routing_.prepare(now.console_spec.value, {.name = "console", .bit = to_console});
      }
    }
    drained.outputs().set_flush_level(now.flush.value, now.flush.is_set);

    format_ = concat({now.format.is_set ? now.format.value.c_str() : ""});
    console_has_spec_ = has_spec;
    for (const owned_channel& each : owners_) each.owner->overrule({format_, has_spec});
    const routing::change routes(routing_);
    if (console_spec) routes->put(std::move(console_spec));
    if (!has_spec) routes->remove(to_console);
    routes->main.settings_outputs = has_spec ? to_file : to_file | to_console;
    routes->main.is_named = has_file || !is_auto;
    routes->ask_owners_again();
    count_audience(routes);
    routing_.hints().leaves_console.store(!has_file && is_auto && !has_spec);
    return file_ && (is_new || change.given.file.is_set) ? file_->error() : std::string();
  }

  // Returns the output's number, or 0 and the cause in `error`.
  SOTTO_DETAIL_COLD std::uint32_t add(const output_request& request, std::string& error) {
    std::unique_ptr<output> target(request.target);
    if (request.serves_relays) return add_relay_output(std::move(target));
    const sink_options& options = *request.options;
    error = complete(request, target);
    if (!error.empty()) return 0;
    const level limit = options.level;
    std::unique_ptr<selection> wanted =
        has_entries(options.spec)
            ? routing_.prepare(options.spec, {"sink", 0, limit, options.exclusive})
            : nullptr;
    const std::uint32_t number = attach(std::move(target), request, std::move(wanted), limit);
    if (number == 0)
      error = concat({"at most ", own_spec_limit, " sinks may have a spec of their own"});
    return number;
  }

  // The output gets every earlier record before it is destroyed.
  SOTTO_DETAIL_COLD void remove(thread_state& self, std::uint32_t number, patience limits) {
    const attachment gone = detach(number);
    if (!gone.target) return;
    // The file is destroyed under the lock, so it must not hold the last pointer to its callback.
    const rotation_callback on_rotate = gone.file ? gone.file->on_rotate() : nullptr;
    delivery_.flush(self, limits);
    if (gone.runs_user_code) delivery_.sinks().remove(self, gone.target, limits.for_sinks_ms);
    {
      const delivery::drained_lock drained(delivery_);
      drained.outputs().remove(gone.runs_user_code ? nullptr : gone.target);
      used_bits_ &= ~gone.bit;
      claims_.end(gone.bit);
    }
    on_rotate ? finished_.await(limits.for_sinks_ms) : finished_.await_tidying(limits.for_sinks_ms);
  }

  finished_files& finished() noexcept { return finished_; }
  const claim_list& claims() const noexcept { return claims_; }

  // Returns 0 if there are too many clients. remove_client() gives it back.
  SOTTO_DETAIL_COLD route take_client_bit() noexcept {
    const lock_holder lock(delivery_.mutex());
    return take_bit(client_bits);
  }

  // Takes both over. With no spec, the client gets what the process prints.
  SOTTO_DETAIL_COLD void add_client(output* target, std::unique_ptr<selection> wanted) {
    const delivery::drained_lock drained(delivery_);
    const routing::change routes(routing_);
    const route bits = wanted ? wanted->who.bit : to_console | to_file | to_followers;
    drained.outputs().add(std::unique_ptr<output>(target),
                          routes->begin_generation(bits, level::all));
    if (wanted) routes->put(std::move(wanted));
    count_audience(routes);
  }

  // Unlike remove(), it waits for no other output.
  SOTTO_DETAIL_COLD void remove_client(const output* target, route bit) {
    const delivery::drained_lock drained(delivery_);
    const routing::change routes(routing_);
    routes->remove(bit);
    drained.outputs().remove(target);
    used_bits_ &= ~bit;
    count_audience(routes);
  }

  SOTTO_DETAIL_COLD channel_owner& own_channel(std::string_view channel,
                                               channel_owner* (*make_owner)(standard_streams&)) {
    const delivery::drained_lock drained(delivery_);
    for (const owned_channel& each : owners_) {
      if (each.name == channel) return *each.owner;
    }
    const owned_channel added{channel, make_owner(delivery_.streams()),
                              take_bit(channel_owner_bits)};
    added.owner->overrule({format_, console_has_spec_});
    drained.outputs().add(std::unique_ptr<output>(added.owner), {added.bit});
    routing::change(routing_)->add_owner(owners_.push_back(added));
    return *added.owner;
  }

  // Whether a channel's owner has written this part of a failure's report in its own way.
  SOTTO_DETAIL_COLD bool report_through_owner(route destination, std::string_view title,
                                              std::string_view text) {
    if ((destination & channel_owner_bits) == 0) return false;
    const delivery::drained_lock drained(delivery_);
    for (const owned_channel& each : owners_) {
      if ((destination & each.bit) != 0) return each.owner->write_report(title, text);
    }
    return false;
  }

 private:
  struct attachment {
    std::uint32_t number = 0;
    output* target = nullptr;
    route bit = 0;
    bool runs_user_code = false;
    const file_output* file = nullptr;  // `target`, if that is a file
  };

  SOTTO_DETAIL_COLD std::unique_ptr<file_output> make_file(const setting_values& place,
                                                           std::string_view format,
                                                           bool falls_back) {
    const std::int64_t age_seconds = (place.file_age.value + 999) / 1000;
    const int permissions = place.file_permissions.is_set
                                ? static_cast<int>(place.file_permissions.value)
                                : file::usual_permissions;
    standard_streams& streams = delivery_.streams();
    return std::make_unique<file_output>(
        file_options{place.file.value,
                     static_cast<std::uint64_t>(place.file_size.value),
                     place.file_period.value,
                     {static_cast<std::size_t>(place.file_count.value), age_seconds},
                     permissions,
                     place.file_on_rotate.value,
                     &finished_},
        format, streams.waiting, falls_back ? &streams.error : nullptr);
  }

  // It needs the delivery lock.
  SOTTO_DETAIL_COLD std::unique_ptr<output> make_console(console_target target,
                                                         std::string_view format) const {
    standard_streams& streams = delivery_.streams();
    return std::unique_ptr<output>(new console_output(
        target == console_target::standard_output ? streams.output : streams.error, format));
  }

  // Checks the request, and makes the target if that is a console or a file. Returns why the output
  // cannot be had.
  SOTTO_DETAIL_COLD std::string complete(const output_request& request,
                                         std::unique_ptr<output>& target) {
    const std::string& format = request.options->format;
    setting_values place;
    if (request.place) overlay(place, *request.place);
    std::string error = accept_sink(*request.options, place);
    if (error.empty()) append_all(error, {request.refusal});
    if (error.empty()) append_all(error, {routing_.error_in(request.options->spec, every_bit)});
    if (error.empty() && place.file.is_set) {
      auto opened = make_file(place, format, true);
      error = opened->error();
      target = std::move(opened);
    } else if (error.empty() && place.console.is_set) {
      const delivery::drained_lock drained(delivery_);
      target = make_console(place.console.value, format);
    }
    return error;
  }

  // Returns 0 if there is no bit left for its spec. The output is then left to the caller, since it
  // may run the user's code as it is destroyed.
  SOTTO_DETAIL_COLD std::uint32_t attach(std::unique_ptr<output>&& owned,
                                         const output_request& request,
                                         std::unique_ptr<selection> wanted, level limit) {
    output* const target = owned.get();
    const bool runs_user_code = request.runs_user_code;
    const bool is_file = request.place && request.place->file.is_set;
    const delivery::drained_lock drained(delivery_);
    const route bit = wanted ? take_bit(own_spec_bits) : to_followers;
    if (bit == 0) return 0;
    const routing::change routes(routing_);
    output_filter filter = routes->begin_generation(bit, limit);
    filter.is_exclusive = wanted && wanted->who.exclusive;
    if (filter.is_exclusive) claims_.begin(wanted->parsed().text(), bit);
    runs_user_code ? delivery_.sinks().add(std::move(owned), filter)
                   : drained.outputs().add(std::move(owned), filter);
    sinks_.push_back({filter.generation, target, bit, runs_user_code,
                      is_file ? static_cast<file_output*>(target) : nullptr});
    count_audience(routes);
    if (wanted) {
      wanted->who.bit = bit;
      routes->put(std::move(wanted));
    }
    return filter.generation;
  }

  SOTTO_DETAIL_COLD std::uint32_t add_relay_output(std::unique_ptr<output> target) {
    const delivery::drained_lock drained(delivery_);
    if (take_bit(to_relay) != 0) delivery_.relays().add(std::move(target), {to_relay});
    return UINT32_MAX;  // it is never removed
  }

  // No statement is routed to it from here on.
  SOTTO_DETAIL_COLD attachment detach(std::uint32_t number) {
    const delivery::drained_lock drained(delivery_);
    attachment found;
    for (std::size_t i = sinks_.size(); i-- > 0;) {
      if (sinks_[i].number != number) continue;
      found = sinks_[i];
      sinks_.erase(i);
    }
    const routing::change routes(routing_);
    routes->remove(found.bit);
    count_audience(routes);
    return found;
  }

  // Takes the lowest of these bits that is free. Returns 0 if none is.
  route take_bit(route among) noexcept {
    const route free = among & ~used_bits_;
    used_bits_ |= free & (0 - free);
    return free & (0 - free);
  }

  // Tells the router, after any change to the outputs, who is there to get what the main spec
  // enables.
  void count_audience(const routing::change& routes) const noexcept {
    bool has_following_sink = false;
    for (const attachment& each : sinks_) has_following_sink |= each.bit == to_followers;
    routes->main.exists = !console_has_spec_ || file_ || has_following_sink;
    routes->main.has_followers = (used_bits_ & client_bits) != 0 || has_following_sink;
  }

  delivery& delivery_;
  routing& routing_;
  output* console_ = nullptr;
  file_output* file_ = nullptr;
  bool console_has_spec_ = false;
  std::string format_;  // empty unless the settings name one
  array<attachment> sinks_;
  finished_files finished_;
  claim_list claims_;
  array<owned_channel> owners_;
  route used_bits_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
