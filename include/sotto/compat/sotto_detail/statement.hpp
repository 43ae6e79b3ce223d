// Implements what glog's and TVM's statements have in common. Each is a std::ostream, as in the
// originals, and makes an ordinary record on the dialect's channel. The classes here are
// temporaries of one statement, and need no lock.
//
// A dialect's front end is a class with the constant has_negative_levels, and these static
// functions:
//   prepare(first_verbose)  makes sure that the back end knows the dialect, and its settings
//   post(stream)            delivers the stream's draft
//   stop(stream, caller)    does so for a failure, and does not return
//   stop_without_memory()   runs before the abort of a failure that has no memory for its record
#pragma once

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "../../detail/record/draft_stream.hpp"
#include "linkage.hpp"
#include "verbose_slot.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Gives the stream of a statement that is off, whose operands are evaluated all the same. Its draft
// has no route.
SOTTO_DETAIL_DIALECT_END draft_stream& take_idle_stream() noexcept;
// These give an idle stream if the statement is off. Each stream goes to its front end's post().
SOTTO_DETAIL_DIALECT_END draft_stream& open_admitted(const call_site*);
SOTTO_DETAIL_DIALECT_END draft_stream& open_at(const site& origin);
SOTTO_DETAIL_DIALECT_END void add_errno(draft&) noexcept;
SOTTO_DETAIL_DIALECT_END void post_stream(draft_stream&);

// Gives a stream for text that is read back and never posted. The route only makes the stream keep
// its operands.
SOTTO_DETAIL_LOCAL inline draft_stream& take_scratch_stream() noexcept {
  draft_stream& stream = take_idle_stream();
  stream.record().destination = to_recorder;
  return stream;
}

// Whether the main spec enables the record, as opposed to only the recorder, a tail or a sink's
// spec.
constexpr bool is_in_main_spec(route destination) {
  return (destination & (to_followers | channel_owner_bits)) != 0;
}

// Posts a record to all its outputs but the dialect's own.
SOTTO_DETAIL_LOCAL inline void post_past_owner(draft* record) {
  record->destination &= ~channel_owner_bits;
  post_draft(record);
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE draft* finished_draft(draft_stream& stream) noexcept {
  draft& record = stream.record();
  if (SOTTO_DETAIL_UNLIKELY(record.error != draft::no_error)) add_errno(record);
  return &record;
}

template <class Stream>
SOTTO_DETAIL_INLINE Stream& with_errno(Stream& stream) noexcept {
  stream.record().error = errno;
  return stream;
}

// Gives the level, line and file of a draft that has a route.
inline site origin_of(const draft& record) {
  if (record.call) return {record.call->severity, record.call->line, record.call->kept->file};
  item_reader items(record.items());
  return read_site(items).value_or(site{});
}

template <class Front>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft_stream& open_plain(file_slot& slot, call_key key,
                                                                 const char* function) {
  Front::prepare(false);
  return open_admitted(admit(slot, level_of(key), line_of(key), function));
}

// Opens a statement whose place or level is known only at run time.
template <class Front>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft_stream& open_described(const char* file, int line,
                                                                     level severity,
                                                                     const char* function) {
  const site origin{severity, line, file, function, Front::channel};
  if (severity == level::fatal) make_room_for_failure(origin, {}, {}, Front::stop_without_memory);
  Front::prepare(false);
  return open_at(origin);
}

// A statement that takes its operands, and posts its record when the expression ends.
template <class Front>
class open_statement {
 public:
  SOTTO_DETAIL_INLINE explicit open_statement(draft_stream& opened) noexcept : stream_(opened) {}
  open_statement(const open_statement&) = delete;
  open_statement& operator=(const open_statement&) = delete;
  SOTTO_DETAIL_INLINE ~open_statement() noexcept(false) { Front::post(stream_); }

  SOTTO_DETAIL_INLINE draft_stream& stream() const noexcept { return stream_; }

 private:
  draft_stream& stream_;
};

// A statement that is compiled out sees its stream as this type, for which the operators below do
// nothing. Any other statement sees only the base class.
using stripped_stream = final_draft_stream;

// A statement below the floor. Its operands are still evaluated, but an optimiser drops their text.
class stripped_statement {
 public:
  stripped_statement() = default;
  stripped_statement(const stripped_statement&) = delete;
  stripped_statement& operator=(const stripped_statement&) = delete;
  ~stripped_statement() { return_draft(finished_draft(stream_)); }

  stripped_stream& stream() const noexcept { return static_cast<stripped_stream&>(stream_); }

 private:
  draft_stream& stream_ = take_idle_stream();
};

template <class Front, class File, bool Stripped>
SOTTO_DETAIL_INLINE auto plain_statement([[maybe_unused]] call_key key,
                                         [[maybe_unused]] const char* function) {
  if constexpr (Stripped) {
    return stripped_statement();
  } else {
    return open_statement<Front>(open_plain<Front>(File::storage::slot, key, function));
  }
}

template <class Front>
[[noreturn]] SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD void stop_in(draft_stream& stream) {
  Front::stop(stream, __builtin_return_address(0));
}

// A FATAL or a failed check, which stops the program or throws when the expression ends.
template <class Front>
class stopping_statement {
 public:
  SOTTO_DETAIL_INLINE explicit stopping_statement(draft_stream& opened) noexcept
      : stream_(opened) {}
  stopping_statement(const stopping_statement&) = delete;
  stopping_statement& operator=(const stopping_statement&) = delete;
  [[noreturn]] SOTTO_DETAIL_FRAMELESS ~stopping_statement() noexcept(false) {
    stop_in<Front>(stream_);
  }

  SOTTO_DETAIL_INLINE draft_stream& stream() const noexcept { return stream_; }

 private:
  draft_stream& stream_;
};

// Gives the void that the other arm of a macro's `?:` has.
struct stream_end {
  SOTTO_DETAIL_INLINE void operator&(const std::ostream&) const noexcept {}
};

SOTTO_DETAIL_LOCAL inline constexpr int unbound_threshold = INT_MAX;

// A file's verbose statements have a slot of their own, which can follow a flag such as FLAGS_v.
template <class File>
struct SOTTO_DETAIL_LOCAL verbose_storage {
  using names = typename File::storage;
  static inline constinit verbose_slot slot{
      {.floor = File::floor_level,
       .is_watched = true,
       .hash = hash_of(names::file.view(), names::channel.view()),
       .file = names::file.view(),
       .channel = names::channel.view()},
      {&unbound_threshold}};
};

template <class Front>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE const call_site* admit_past_pointer(
    verbose_slot& slot, call_key key, const char* function) noexcept {
  Front::prepare(slot.threshold_pointer.load(std::memory_order_relaxed) == &unbound_threshold);
  return admit(slot, level_of(key), line_of(key), function);
}

// A negative level is on while the threshold is no lower. Its record is an ordinary INFO.
template <class Front>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE const call_site* admit_negative(
    verbose_slot& slot, long long n, int line, const char* function) noexcept {
  const call_site* const call =
      admit_past_pointer<Front>(slot, key_of(line, level::info), function);
  return n <= *slot.threshold_pointer.load(std::memory_order_acquire) ? call : nullptr;
}

// Gives the call site of a verbose statement that is on. One that is off costs two loads and a
// comparison.
template <class Front, class File, class Number>
SOTTO_DETAIL_INLINE const call_site* admit_verbose(Number n, int line,
                                                   const char* function) noexcept {
  verbose_slot& slot = verbose_storage<File>::slot;
  if constexpr (Front::has_negative_levels && std::is_signed_v<Number>) {
    if (SOTTO_DETAIL_UNLIKELY(n < 0)) return admit_negative<Front>(slot, n, line, function);
  }
  const level severity = verbose(n);
  // Pairs with the release in dialect_output::follow_slot.
  const int* const threshold = slot.threshold_pointer.load(std::memory_order_acquire);
  if (SOTTO_DETAIL_LIKELY(static_cast<int>(severity) > *threshold)) return nullptr;
  return admit_past_pointer<Front>(slot, key_of(line, severity), function);
}

namespace streams {

// The types that operands are reduced to.
// clang-format off
#define SOTTO_DETAIL_EACH_OPERAND(each)                                                        \
  each(bool) each(char) each(short) each(int) each(std::int64_t) each(std::uint64_t)           \
  each(float) each(double) each(std::string_view) each(const std::string*) each(const char*)
// clang-format on

#define SOTTO_DETAIL_INSERT(type) \
  SOTTO_DETAIL_DIALECT_END draft_stream& insert(draft_stream&, type);
SOTTO_DETAIL_EACH_OPERAND(SOTTO_DETAIL_INSERT)
#undef SOTTO_DETAIL_INSERT

template <class T>
concept deferred_number = deferrable<T> && std::is_arithmetic_v<T>;

// These match exactly, and so win over std::ostream's own. They are not members, which would be
// ambiguous beside the operator<< of a user's enum. Any other operand makes the statement a plain
// std::ostream from there on.
//
// A number goes by value: a static const member may have no definition to refer to.
template <deferred_number T>
SOTTO_DETAIL_INLINE draft_stream& operator<<(draft_stream& stream, T value) {
  return insert(stream, static_cast<operand_for<T>>(hold(value)));
}

template <text_like T>
SOTTO_DETAIL_INLINE draft_stream& operator<<(draft_stream& stream, const T& text) {
  return insert(stream, hold(text));
}

template <deferred_number T>
SOTTO_DETAIL_INLINE stripped_stream& operator<<(stripped_stream& stream, T) noexcept {
  return stream;
}

template <text_like T>
SOTTO_DETAIL_INLINE stripped_stream& operator<<(stripped_stream& stream, const T&) noexcept {
  return stream;
}

}  // namespace streams
}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

// `front` is the name of a front end in sotto::detail, and `channel` its channel, as a literal.
// A _STATEMENT is an object whose stream() takes the operands.
#define SOTTO_DETAIL_DIALECT_STATEMENT(front, channel, severity, stripped)                     \
  ::sotto::detail::plain_statement<::sotto::detail::front, SOTTO_DETAIL_FILE(channel),         \
                                   ((stripped) || SOTTO_DETAIL_NAMED_OUT(SOTTO_DETAIL_CHANNEL, \
                                                                         channel, severity))>( \
      ::sotto::detail::key_of(__LINE__, severity), __builtin_FUNCTION())

#define SOTTO_DETAIL_DIALECT_STOP(front, ...) \
  ::sotto::detail::stopping_statement<::sotto::detail::front>(__VA_ARGS__).stream()

#define SOTTO_DETAIL_DIALECT_FATAL_STATEMENT(front)            \
  ::sotto::detail::stopping_statement<::sotto::detail::front>( \
      ::sotto::detail::open_described<::sotto::detail::front>( \
          __FILE__, __LINE__, ::sotto::level::fatal, __builtin_FUNCTION()))

// An expression that evaluates `stream`, and the operands after it, only if the condition holds.
#define SOTTO_DETAIL_STREAM_IF(condition, ...) \
  static_cast<void>(0), !(condition) ? void() : ::sotto::detail::stream_end() & __VA_ARGS__

#define SOTTO_DETAIL_DIALECT_ADMIT(front, channel, n)                                 \
  ::sotto::detail::admit_verbose<::sotto::detail::front, SOTTO_DETAIL_FILE(channel)>( \
      (n), __LINE__, __builtin_FUNCTION())

#define SOTTO_DETAIL_DIALECT_VLOG_IS_ON(front, channel, n)          \
  (!SOTTO_DETAIL_VERBOSE_OUT(SOTTO_DETAIL_CHANNEL, channel, (n)) && \
   SOTTO_DETAIL_DIALECT_ADMIT(front, channel, n) != nullptr)

// `before` is tested before the gate, and `after` once it has been passed.
#define SOTTO_DETAIL_DIALECT_VLOG(...) \
  SOTTO_DETAIL_DIALECT_VLOG_(SOTTO_DETAIL_VARIABLE, __VA_ARGS__)
#define SOTTO_DETAIL_DIALECT_VLOG_(call, front, channel, n, before, after)                         \
  switch ([[maybe_unused]] const ::sotto::detail::call_site* call = nullptr; 0)                    \
  default:                                                                                         \
    !((before) && !SOTTO_DETAIL_VERBOSE_OUT(SOTTO_DETAIL_CHANNEL, channel, (n)) &&                 \
      (call = SOTTO_DETAIL_DIALECT_ADMIT(front, channel, n)) != nullptr && (after))                \
        ? void()                                                                                   \
        : ::sotto::detail::stream_end() & ::sotto::detail::open_statement<::sotto::detail::front>( \
                                              ::sotto::detail::open_admitted(call))                \
                                              .stream()
