// Further places for records to go, each with its own format, level and spec.
//
//   auto errors = sotto::add_sink(sotto::file_sink{.path = "errors.json"},
//                                 {.level = sotto::level::error, .format = "json"});
//   auto audit = sotto::add_sink(sotto::file_sink{.path = "audit.log"},
//                                {.spec = "off,@audit*=info", .exclusive = true});
//   auto host = sotto::add_sink([](const sotto::record& record) { host_log(record.message); });
//
// Sinks may be added and removed while other threads log.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include "detail/port/public_fields.hpp"
#include "detail/port/sink_makers.hpp"
#include "log.hpp"
#include "options.hpp"
#include "record.hpp"
#include "targets.hpp"

#if SOTTO_DETAIL_HEADER_ONLY
#include "detail/output/code_sinks.hpp"
#endif

namespace sotto::inline SOTTO_DETAIL_ABI {

// Removes its sink when it is destroyed. Once that has returned, the sink has had every earlier
// record and is never called again. Only if the sinks make no progress for settings::exit_timeout,
// and at least 2 s, does it give up, with a warning.
class [[nodiscard]] sink_handle {
 public:
  sink_handle() = default;

  // For add_sink.
  sink_handle(const sink_options& options, detail::output_request request) {
    request.options = &options;
    std::string error;
    number_ = detail::the_controls().add_output(request, error);
    error_ = detail::if_any(std::move(error));
  }

  sink_handle(sink_handle&& other) noexcept { *this = std::move(other); }
  sink_handle& operator=(sink_handle&& other) noexcept {
    if (this == &other) return *this;
    remove();
    number_ = std::exchange(other.number_, 0);
    error_ = std::move(other.error_);
    return *this;
  }
  ~sink_handle() { remove(); }

  void remove() noexcept {
    if (number_ != 0) detail::the_controls().remove_output(std::exchange(number_, 0));
  }

  // Keeps the sink for the rest of the process.
  void release() noexcept { number_ = 0; }

  // Why the sink could not be added.
  const std::optional<std::string>& error() const noexcept { return error_; }

 private:
  std::uint32_t number_ = 0;
  std::optional<std::string> error_;
};

// A plugin must remove the sinks that it has added before it is unloaded.
inline sink_handle add_sink(std::shared_ptr<sink> target, const sink_options& options = {}) {
  if (!target) return {options, {.refusal = "the sink is null"}};
  return {options,
          {.target = detail::make_user_output(std::move(target), options.format),
           .runs_user_code = true}};
}

inline sink_handle add_sink(console_sink target, const sink_options& options = {}) {
  if (target.target == console_target::off)
    return {options, {.refusal = "a console sink needs a stream"}};
  detail::setting_values place;
  place.console.set(target.target);
  return {options, {.place = &place}};
}

inline sink_handle add_sink(const file_sink& target, const sink_options& options = {}) {
  if (target.path.empty()) return {options, {.refusal = "a file sink needs a path"}};
  detail::setting_values place;
  copy_field(place.file, target.path);
  copy_field(place.file_size, target.size < INT64_MAX ? target.size : 0);  // no file gets so far
  copy_field(place.file_count, target.count);
  copy_field(place.file_period, target.period);
  copy_field(place.file_age, target.age);
  copy_field(place.file_permissions, target.permissions);
  copy_field(place.file_on_rotate, target.on_rotate);
  return {options, {.place = &place}};
}

inline sink_handle add_sink(const syslog_sink& target, const sink_options& options = {}) {
  std::string error;
  detail::output* const made = detail::make_syslog_output(target, options.format, error);
  return {options, {.target = made, .refusal = error}};
}

template <std::invocable<const record&> Callback>
sink_handle add_sink(Callback callback, const sink_options& options = {}) {
  struct adapter final : sink {
    explicit adapter(Callback&& function) : call(std::move(function)) {}
    void write(const record& each) override { call(each); }
    Callback call;
  };
  if constexpr (requires { !(callback = nullptr); }) {  // a pointer, or a std::function
    if (!callback) return add_sink(std::shared_ptr<sink>());
  }
  return add_sink(std::make_shared<adapter>(std::move(callback)), options);
}

enum class after_fatal {
  stop,   // as SOTTO_FATAL does
  go_on,  // for a logger that ends the program itself
};

// Logs a given level, place, function, channel, time, context, message and fields, for a wrapper or
// a bridge from another logger. It is otherwise as log_text: it obeys the spec, and takes the
// calling thread's id and scopes. A time that is not set means now.
SOTTO_DETAIL_OUTLINE void log_record(const record& given, after_fatal then = after_fatal::stop) {
  using detail::item_role;
  const auto add_content = [&given](detail::draft& made) {
    if (!given.context.empty()) made.add(item_role::context, given.context);
    made.add(item_role::operand, given.message);
    for (const field& each : given.fields) {
      made.add(item_role::key, each.key);
      std::visit([&made](auto value) { made.add(item_role::value, value); }, each.value);
    }
  };
  detail::log_given({given.level, given.line, given.file, given.function, given.channel},
                    given.time.time_since_epoch().count(), then == after_fatal::stop, add_content);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI
