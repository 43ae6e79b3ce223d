// Declares the calls that a statement makes into the back end.
//
// They are virtual so that every module runs the code of the one that started sotto. The back end
// keeps no pointer into the code or the text of another module, which may therefore be unloaded.
// Modules may be built with different versions of fmt, so no virtual call takes one of its types.
#pragma once

#include <atomic>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "../../fatal_error.hpp"
#include "../filter/slot.hpp"
#include "../record/shared_items.hpp"
#include "controls.hpp"
#include "given_site.hpp"
#include "linkage.hpp"
#include "producer.hpp"
#include "scope.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct module_entry;

// Stands for an executable or a shared library, each of which has one.
struct module {
  void (*watch_for_unload)();
  module_entry* entry = nullptr;  // the engine's, under its lock
};

// Any thread may call these. Each takes the locks that it needs.
class port {
 public:
  // These set up a statement, one of its formats, a thread, and a draft's stream, at its first use.
  virtual const call_site& bind_call(module&, call_site& first, file_slot&, call_key,
                                     const char* function) noexcept = 0;
  virtual site_id bind_format(const call_site&, std::string_view format) noexcept = 0;
  virtual cached_producer attach_thread() noexcept = 0;
  virtual void make_stream(draft&) = 0;

  // Returns the variant of the call site for the conditions that the calling thread and the fields
  // of a logger, which may be null, meet. If they meet none, that is the call site itself.
  virtual const call_site& apply_conditions(producer&, const call_site&,
                                            const shared_items*) noexcept = 0;

  // Stops all stores into the module's slots and sites, since it is being unloaded or the process
  // is ending.
  virtual void forget_module(module&) noexcept = 0;

  // Returns the route of a record whose site is known only at run time.
  virtual route route_of(const site&) noexcept = 0;

  // Finds or makes the call site of a relay's statement.
  virtual found_site bind_given(const given_identity&, const site&) noexcept = 0;

  // Numbers a channel that is named at run time, once the name is one that a spec can select.
  virtual named_channel name_channel(std::string_view given) noexcept = 0;
  // Makes that channel's slot in a source file, and stores it in `place`, unless one is there.
  virtual file_slot& bind_channel(module&, std::atomic<file_slot*>& place, std::uint32_t channel,
                                  std::string_view file, level floor) noexcept = 0;
  virtual const relay_hints& hints() noexcept = 0;
  virtual bool is_inside_sink(const producer&) noexcept = 0;

  // Delivers a record that the fast path could not. It throws nothing, but a sink may end the
  // thread.
  virtual void submit(producer&, route, site_id, std::string_view items) = 0;
  virtual void wake_writer() noexcept = 0;

  // Appends the items with their secrets hidden, for what becomes text before it is submitted.
  virtual void append_redacted(buffer& out, std::string_view items) = 0;

 protected:
  ~port() = default;
};

// The modules that share a state all reach it through one of these.
struct back_end {
  port& statements;
  controls& control;
  std::atomic<bool> is_started{false};  // its first settings are in force
};

// Finds the process's back end, or starts it.
SOTTO_DETAIL_BACK_END const back_end& find_back_end() noexcept;

// Call this before a failure allocates anything. If memory has run out it frees a reserve. If that
// is not enough, it writes the place and the two texts to stderr, calls any `before_abort`, and
// aborts.
SOTTO_DETAIL_BACK_END void make_room_for_failure(const site& origin, std::string_view lead,
                                                 std::string_view condition,
                                                 void (*before_abort)() = nullptr) noexcept;

// These run in the calling module. They are in the back end because they are slow to compile.

// Takes a draft, and puts in it any description of its site and then the thread's scopes. What
// the formatter of one throws goes through, as for an argument.
SOTTO_DETAIL_BACK_END draft* start_draft(producer&, const call_site*, site_id, const site* origin,
                                         route);
// Returns a free entry of formatter_frames, or null if all belong to callers of `frame`.
SOTTO_DETAIL_BACK_END std::atomic<const void*>* find_formatter_entry(producer&,
                                                                     const void* frame) noexcept;
// Whether the thread's last failure was on this stack, and not in another fiber.
SOTTO_DETAIL_BACK_END bool failed_on_this_stack(const producer&) noexcept;
// Puts the draft's stream, which must exist, in its default state, and returns it.
SOTTO_DETAIL_BACK_END std::ostream& reset_stream(draft&);
// Extends the draft's text, with as much as there is if a formatter throws.
SOTTO_DETAIL_BACK_END void extend_formatted(draft&, fmt::string_view format, fmt::format_args);
// Returns the message of a draft whose site has no format, with its secrets hidden.
SOTTO_DETAIL_BACK_END std::string message_of(const draft&);
// Writes the message, the backtrace and the history of a FATAL or a failed check, and applies
// `on_fatal`. It returns only if the failure is to be thrown.
SOTTO_DETAIL_BACK_END fatal_error report_failure(producer&, draft& record, std::optional<int> error,
                                                 const void* caller, bool unwinding,
                                                 void (*after_message)(const failure&) = nullptr);
SOTTO_DETAIL_BACK_END void free_draft(draft*) noexcept;
// Returns a text such as ": No such file or directory [2]".
SOTTO_DETAIL_BACK_END std::string errno_suffix(int error);
SOTTO_DETAIL_BACK_END std::int64_t steady_nanoseconds() noexcept;
SOTTO_DETAIL_BACK_END void print_warning(std::string_view message) noexcept;
// Says, once, that V() has been given a level that is not verbose.
SOTTO_DETAIL_BACK_END void notice_named_verbose(const char* file, int line) noexcept;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
