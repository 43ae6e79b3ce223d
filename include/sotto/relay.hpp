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

#include "detail/port/relay_table.hpp"
#include "detail/statement/channels.hpp"
#include "detail/statement/task_handle.hpp"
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
    explicit operator bool() const noexcept { return found_.destination != 0; }

   private:
    friend relay;
    detail::found_site found_{};
    std::uint64_t types_ = 0;  // of the arguments, if the site is that of their format
  };

  // The name is the channel. It is mended and limited as a sotto::logger's is, but only a name too
  // many gives a warning. `own` must outlive the relay.
  SOTTO_DETAIL_OUTLINE relay(std::string_view name, target& own)
      : hints_(detail::the_port().hints()), number_(add_relay(detail::the_controls(), own)) {
    detail::channel_names::outcome found{};
    detail::channel_names::with([&](detail::channel_names& names) {
      found = names.learn(name);
      channel_ = names.name_of(found.number);
    });
    if (found.number == detail::channel_names::overflow && !found.warning.empty())
      detail::print_warning(
          "there are too many loggers' names; new ones use the channel 'overflow'");
  }
  relay(const relay&) = delete;
  relay& operator=(const relay&) = delete;

  // Its queued records are written first.
  ~relay() {
    if (has_queued_.load(std::memory_order_relaxed)) {
      do flush();
      while (await_relay(detail::the_controls(), number_));
    }
    remove_relay(detail::the_controls(), number_);
  }

  // Makes this relay queue its records while the rest of the process writes at once, unless the
  // mode has been set to sync. With `drops`, those that find their queue full are dropped. Call it
  // before the relay's first statement.
  void queue_in_any_mode(bool drops) noexcept {
    queues_ = &hints_.allows_queueing;
    overflow_bit_ = drops ? detail::may_drop : 0;
    detail::the_controls().expect_queued_records();
  }

  // False if no spec asks for the level, so that only the logger's own verdict can turn a statement
  // on. It costs two loads.
  SOTTO_DETAIL_INLINE bool is_asked_for(level severity) const noexcept {
    return severity <= hints_.asked.load(std::memory_order_relaxed);
  }

  // For a statement whose message is ready, or has a format that varies.
  SOTTO_DETAIL_OUTLINE pending offer(const statement& here) const { return find(here, whole_text); }

  // For a constant format of fmt's. Where the arguments are numbers and strings and the caller need
  // not write the record, this logs them unformatted, and nothing is pending. It does so only once
  // the format has been finished with such arguments, so the caller's formatting finds a mistake.
  template <class... Args>
  SOTTO_DETAIL_INLINE pending offer(const statement& here, std::string_view format,
                                    const Args&... args) {
    if constexpr ((detail::deferrable<Args> && ...) && sizeof...(Args) < detail::argument_limit) {
      return defer(here, format, detail::any_c_string<Args...>, detail::hold(args)...);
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
    const detail::found_site& found = offered.found_;
    if (offered.types_ != 0) renew(found.kept->proven_types, offered.types_);
    const bool writes = is_for_caller(found.destination, here);
    const detail::route rest = found.destination & (writes ? ~detail::to_relay : ~detail::route{0});
    if ((rest & detail::every_bit) != 0) post_text(rest, here, message);
    if (writes) settle();
    return writes;
  }

  // Queues a record that has only a note, for the target alone. False if nothing can be queued now.
  SOTTO_DETAIL_OUTLINE bool queue_note(std::uint8_t note) {
    const statement here{
        .level = level::trace, .note = note, .time = std::chrono::system_clock::now()};
    if (is_for_caller(detail::to_relay, here)) return false;
    post_text(detail::to_relay, here, {});
    return true;
  }

  // As settle_all(), if this relay has ever queued a record.
  void settle() const noexcept {
    if (has_queued_.load(std::memory_order_relaxed)) settle_all();
  }

  // As settle(), but it does not give up while another thread is inside this relay's target.
  void await_target() const noexcept {
    if (!has_queued_.load(std::memory_order_relaxed)) return;
    do settle_all();
    while (await_relay(detail::the_controls(), number_));
  }

  // Returns once every target has had, and flushed, every record so far. The caller may hold a lock
  // that one of them needs, so it gives up after a second without progress. Inside a sink it cannot
  // wait.
  static void settle_all() noexcept {
    if (!is_inside_sink()) detail::the_controls().flush(1000);
  }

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

  // False while the settings name a file or a console, when the logger should not print on its own.
  static bool has_console() noexcept {
    return detail::the_port().hints().leaves_console.load(std::memory_order_relaxed);
  }

 private:
  static constexpr std::string_view whole_text = "{}";
  static constexpr int recent_bits = 7;

  // Leaves the memory shared among the cores where it has the value already.
  template <class Value>
  SOTTO_DETAIL_INLINE static void renew(std::atomic<Value>& kept, Value value) noexcept {
    if (kept.load(std::memory_order_relaxed) != value) kept.store(value, std::memory_order_release);
  }

  SOTTO_DETAIL_INLINE detail::site site_of(const statement& here,
                                           std::string_view format) const noexcept {
    return {
        detail::louder(here.level, level::error), here.line, detail::text_or_null(here.file).view,
        detail::text_or_null(here.function).view, channel_,  format};
  }

  SOTTO_DETAIL_INLINE std::atomic<const detail::given_site*>& recent_for(
      const statement& here, std::string_view format) const noexcept {
    const std::uint64_t sum = reinterpret_cast<std::uintptr_t>(here.file) + (format.size() << 16) +
                              static_cast<std::uint64_t>(here.line) * 8 + here.note;
    return recent_[sum * 0x9e3779b97f4a7c15 >> (64 - recent_bits)];
  }

  // The format is compared by its text, since its type cannot show that it is a literal.
  SOTTO_DETAIL_INLINE pending find(const statement& here, std::string_view format) const {
    constexpr auto relaxed = std::memory_order_relaxed;
    // Pairs with renew(), as the load of the version does with the routing's store.
    const detail::given_site* const known =
        recent_for(here, format).load(std::memory_order_acquire);
    const bool is_current =
        known && known->key == detail::key_of(here.line, here.level) &&
        known->is_on_by_default == here.is_on && known->file_literal.load(relaxed) == here.file &&
        known->function_literal.load(relaxed) == here.function &&
        known->version.load(std::memory_order_acquire) == hints_.version.load(relaxed) &&
        detail::have_same_bytes(known->format, format);
    pending result;
    result.found_ = SOTTO_DETAIL_LIKELY(is_current)
                        ? detail::found_site{known->destination.load(relaxed), known}
                        : find_by_text(here, format);
    return result;
  }

  SOTTO_DETAIL_OUTLINE detail::found_site find_by_text(const statement& here,
                                                       std::string_view format) const {
    const detail::found_site found =
        detail::the_port().find_site(site_of(here, format), here.is_on);
    if (found.kept && here.has_literal_place) {
      renew(found.kept->file_literal, here.file);
      renew(found.kept->function_literal, here.function);
      renew(recent_for(here, format), found.kept);
    }
    return found;
  }

  SOTTO_DETAIL_INLINE bool is_for_caller(detail::route destination,
                                         const statement& here) const noexcept {
    return (destination & detail::to_relay) != 0 &&
           (!here.may_queue || !queues_->load(std::memory_order_relaxed) || is_inside_sink());
  }

  static bool is_inside_sink() noexcept {
    return detail::the_port().is_inside_sink(detail::this_producer());
  }

  SOTTO_DETAIL_INLINE std::uint64_t tag_for(const statement& here) const noexcept {
    return detail::relay_tag(number_, here.note);
  }

  SOTTO_DETAIL_INLINE void note_queued(detail::route destination) noexcept {
    if ((destination & detail::to_relay) != 0) renew(has_queued_, true);
  }

  template <class... Held>
  static consteval std::uint64_t types_of() {
    std::uint64_t hash = detail::empty_hash;
    ((hash = detail::hash_with(hash, static_cast<char>(detail::type_of(
                                         decltype(detail::encodable(std::declval<Held>())){})))),
     ...);
    return hash;
  }

  template <class... Held>
  SOTTO_DETAIL_OUTLINE pending defer(const statement& here, std::string_view format,
                                     bool has_c_string, Held... values) {
    pending result = find(here, format);
    const auto [destination, kept] = result.found_;
    if (destination == 0 || !kept) return result;
    constexpr std::uint64_t types = types_of<Held...>();
    if (SOTTO_DETAIL_UNLIKELY(kept->proven_types.load(std::memory_order_relaxed) != types)) {
      if (!has_c_string || !detail::may_ask_for_address(format)) result.types_ = types;
      return result;
    }
    const bool may_queue = here.may_queue && queues_->load(std::memory_order_relaxed);
    if (((destination & detail::to_relay) != 0 && !may_queue) || here.time != decltype(here.time)())
      return result;
    note_queued(destination);
    // Inside a sink the queue has no room.
    if (detail::try_post(*kept, kept->format, detail::encodable(values)..., tag_for(here)))
      return {};
    if (is_for_caller(destination, here)) return result;
    post_slowly(*kept, values..., tag_for(here));
    return {};
  }

  SOTTO_DETAIL_INLINE detail::route with_overflow_bit(detail::route destination) const noexcept {
    return destination | ((destination & detail::to_relay) != 0 ? overflow_bit_ : 0);
  }

  template <class... Held>
  SOTTO_DETAIL_OUTLINE void post_slowly(const detail::given_site& kept, Held... values) const {
    detail::draft* const made = detail::slow_post::start(kept, kept.format);
    made->destination = with_overflow_bit(made->destination);
    (detail::slow_post::add(*made, detail::encodable(values)), ...);
    detail::slow_post::finish(made);
  }

  SOTTO_DETAIL_OUTLINE void post_text(detail::route destination, const statement& here,
                                      std::string_view message) {
    using detail::item_role;
    const std::int64_t time = here.time.time_since_epoch().count();
    const detail::given_site* const kept = time == 0 ? offer(here).found_.kept : nullptr;
    detail::draft* made = nullptr;
    if (kept) {
      made = detail::open_draft(*kept, kept->format);
    } else {
      made = detail::open_given(site_of(here, whole_text), time);
    }
    made->destination = with_overflow_bit(destination);
    made->add(item_role::argument, message);
    made->add(item_role::argument, tag_for(here));
    note_queued(destination);
    detail::post_draft(made);
  }

  const detail::relay_hints& hints_;
  const std::atomic<bool>* queues_ = &hints_.is_async;  // whether its records are queued now
  detail::route overflow_bit_ = 0;
  std::uint64_t number_;
  std::string_view channel_;
  std::atomic<bool> has_queued_{false};
  mutable std::atomic<const detail::given_site*> recent_[1 << recent_bits]{};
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

// 1 where a package's compiled library serves this source file, so that a dialect's functions are
// there too. Otherwise 0.
#define SOTTO_IS_PACKAGED SOTTO_DETAIL_PACKAGED
