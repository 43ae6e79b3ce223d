// For a logger of your own, or the front end of another library: one whose statements are function
// calls, and which has its own levels and outputs. Through a relay its statements obey the spec,
// and reach sotto's sinks, the flight recorder, `sotto tail` and the async queues.
//
//   const sotto::relay::statement here{.file = file, .line = line, .level = level, .is_on = is_on};
//   if (const auto pending = relay.offer(here, format, args...)) {
//     const std::string message = fmt::format(fmt::runtime(format), args...);
//     if (relay.finish(pending, here, message)) write_to_own_outputs(message);
//   }
//
// The logger's outputs take the place of sotto's default console. A file or a console that the
// settings name gets the records as well.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "detail/contexts/task_handle.hpp"
#include "detail/statement/relay_front.hpp"
#include "log.hpp"
#include "record.hpp"

#if SOTTO_DETAIL_HEADER_ONLY
#include "detail/output/relay_output.hpp"
#endif

namespace sotto::inline SOTTO_DETAIL_ABI {

// Thread-safe. A process remembers 16,384 different statements, each with up to 2 KiB of text.
// Others work all the same, but take a lock.
class relay {
 public:
  // The logger's outputs, for the records that have been queued. It has two functions, which are
  // called as those of a sotto::sink are:
  //
  //   void write_queued(const sotto::record&, std::uint8_t note)    with no context, fields or text
  //   void flush_queued()                                           after each batch
  //
  // After a crash signal neither is called. A target that can write from the signal handler, with
  // no wait for a lock, may override write_in_crash, which takes what write_queued does.
  using target = detail::relay_target;

  // Its texts need last only for the call, and may be null.
  struct statement {
    const char* file = "";
    const char* function = "";
    int line = 0;
    sotto::level level = sotto::level::info;  // fatal counts as error
    bool has_literal_place = false;  // the file and function never change, which saves reading them
    bool is_on = true;      // the logger's own verdict, which an entry of the main spec overrules
    bool may_queue = true;  // false: in async mode too, the caller writes it
    std::uint8_t note = 0;  // comes back with a queued record
    std::chrono::sys_time<std::chrono::nanoseconds> time{};  // now, if it is not set
  };

  // True if some output is still waiting for the statement's message.
  class pending {
   public:
    explicit operator bool() const noexcept { return offered_.found.destination != 0; }

   private:
    friend relay;
    detail::offered_statement offered_;
  };

  // The name is the channel. It is mended and limited as a sotto::logger's is, but only a name too
  // many gives a warning. `own` must outlive the relay.
  relay(std::string_view name, target& own) : front_(name, own) {}

  // Its queued records are written first.
  ~relay() = default;

  // Makes this relay queue its records while the rest of the process writes at once, unless the
  // mode has been set to sync. With `drops`, those that find their queue full are dropped. Call it
  // before the relay's first statement.
  void queue_in_any_mode(bool drops) noexcept { front_.queue_in_any_mode(drops); }

  // False if no spec asks for the level, so that only the logger's own verdict can turn a statement
  // on. It costs two loads.
  SOTTO_DETAIL_INLINE bool is_asked_for(level severity) const noexcept {
    return severity <= front_.loudest_asked();
  }

  // For a statement whose message is ready, or has a format that varies.
  SOTTO_DETAIL_INLINE pending offer(const statement& here) const {
    return as_pending(front_.offer(here));
  }

  // For a constant format of fmt's. Where the arguments are numbers and strings and the caller need
  // not write the record, this logs them unformatted, and nothing is pending. It does so only once
  // the format has been finished with such arguments, so the caller's formatting finds a mistake.
  template <class... Args>
  SOTTO_DETAIL_INLINE pending offer(const statement& here, std::string_view format,
                                    const Args&... args) {
    if constexpr ((detail::deferrable<Args> && ...) && sizeof...(Args) < detail::argument_limit) {
      return as_pending(
          front_.defer(here, format, detail::any_c_string<Args...>, detail::hold(args)...));
    } else {
      return offer(here);
    }
  }

  // Returns the format to apply in place of `format`, with the same arguments, so that the message
  // shows nothing that the setting `redact` hides. Returns nothing if `format` is safe as it is.
  template <class... Args>
  SOTTO_DETAIL_INLINE static std::optional<std::string> redacted_format(std::string_view format,
                                                                        const Args&... args) {
    return detail::redacted_format(format, args...);
  }

  // Logs the message. True if the caller must now write it to the logger's own outputs.
  SOTTO_DETAIL_INLINE bool finish(const pending& offered, const statement& here,
                                  std::string_view message) {
    return front_.finish(offered.offered_, here, message);
  }

  // Queues a record that has only a note, for the target alone. False if nothing can be queued now.
  bool queue_note(std::uint8_t note) {
    return front_.queue_note(
        {.level = level::trace, .note = note, .time = std::chrono::system_clock::now()});
  }

  // As settle_all(), if this relay has ever queued a record.
  void settle() const noexcept {
    if (front_.has_queued()) settle_all();
  }

  // As settle(), but it does not give up while another thread is inside this relay's target.
  void await_target() const noexcept { front_.await_target(); }

  // Returns once every target has had, and flushed, every record so far. The caller may hold a lock
  // that one of them needs, so it gives up after a second without progress. Inside a sink it cannot
  // wait.
  static void settle_all() noexcept { front::settle_all(); }

  // `flush` is called whenever sotto handles the end of the process: a signal, quick_exit or a
  // failed check. It may run in a signal handler, so it must not wait for a lock. It is kept for
  // good, so its module must stay loaded.
  static void at_ending(void (*flush)() noexcept) noexcept {
    detail::the_controls().at_ending(flush);
  }

  // Whether the mode is async.
  static bool is_async() noexcept {
    return detail::the_port().hints().is_async.load(std::memory_order_relaxed);
  }

  // Whether a relay that queues in any mode can queue a record of this thread now. It cannot once
  // the mode has been set to sync, or inside a sink.
  static bool can_queue() noexcept {
    return detail::the_port().hints().allows_queueing.load(std::memory_order_relaxed) &&
           !detail::the_port().is_inside_sink(detail::this_producer());
  }

  // False while the settings name a file or a console, when the logger should not print on its own.
  static bool has_console() noexcept {
    return detail::the_port().hints().leaves_console.load(std::memory_order_relaxed);
  }

 private:
  using front = detail::relay_front<statement>;

  SOTTO_DETAIL_INLINE static pending as_pending(const detail::offered_statement& offered) noexcept {
    pending result;
    result.offered_ = offered;
    return result;
  }

  front front_;
};

// The process's one object of this name, whichever executable or shared library asks. The first to
// ask makes it, and stays loaded. It is never destroyed. Threads that race may each make one, of
// which all but the first are deleted. This takes a lock, so keep the result.
template <class T>
SOTTO_DETAIL_LOCAL T& process_wide(std::string_view name) {
  const auto exchange = [name](void* offered) {
    detail::the_controls().with_shared(
        name,
        [](void*& shared, void* argument) {
          if (!shared) shared = *static_cast<void**>(argument);
          *static_cast<void**>(argument) = shared;
        },
        &offered);
    return static_cast<T*>(offered);
  };
  if (T* const known = exchange(nullptr)) return *known;
  static constexpr char in_this_module = 0;
  detail::keep_module(&in_this_module);
  T* const made = new T;
  T* const kept = exchange(made);
  if (kept != made) delete made;
  return *kept;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI

// A constant: whether the floor compiles out this file's statements of a sotto::level.
#define SOTTO_IS_COMPILED_OUT(level) SOTTO_DETAIL_NAMED_OUT(SOTTO_DETAIL_CHANNEL, "", level)

// 1 where a package's compiled library serves this source file, so that a dialect's functions are
// there too. Otherwise 0.
#define SOTTO_IS_PACKAGED SOTTO_DETAIL_PACKAGED
