// The calls behind the public functions: all that a program asks of the back end but statements.
// What port.hpp says of modules holds here too.
#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "../record/counts.hpp"
#include "producer.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI {
struct sink_options;
}

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

class channel_owner;
class output;
class standard_streams;
struct setting_values;

// What add_sink asks for. It has a `target`, a `place` or a `refusal`.
struct output_request {
  const sink_options* options = nullptr;  // null only with `serves_relays`
  const setting_values* place = nullptr;  // a console or a file, in the rows that would set one up
  output* target = nullptr;               // the back end takes this over
  bool runs_user_code = false;
  std::string_view refusal{};  // why the caller could not make the target
  bool serves_relays = false;  // if there is such an output already, `target` is deleted
};

struct failure {
  const draft& record;  // self-described
  std::string_view message;
  const void* caller;                     // the return address at which the backtrace starts
  bool unwinding;                         // an operand threw, so a handler's exception cannot pass
  void (*after_message)(const failure&);  // if set, runs between the message and the backtrace
};

// A function that returns an error gives an empty string for none.
class controls {
 public:
  enum class topic { spec, thresholds, history };

  virtual std::string configure(const setting_values& given) = 0;
  virtual std::string set_spec(std::string_view text) = 0;
  virtual std::string describe(topic, std::size_t records = 0) = 0;
  // It gives up on the user's sinks once they have made no progress for so long.
  virtual void flush(int patience_ms) noexcept = 0;
  void flush() noexcept { flush(INT_MAX); }
  virtual std::uint64_t count(tally) noexcept = 0;

  // A relay has a mode of its own. From here on the process holds records, unless its settings
  // forbid that, and so handles the ways in which it can end.
  virtual void expect_queued_records() noexcept = 0;
  // `hook` is called whenever sotto writes what it holds because the process is ending. That may be
  // in a signal handler. The caller keeps its module loaded.
  virtual void at_ending(void (*hook)() noexcept) noexcept = 0;

  // Logs the failure, and returns its backtrace only if it is to be thrown.
  virtual std::string fail(producer&, const failure&) = 0;
  // A negative `frames` asks for as many as the settings say.
  virtual std::string backtrace(const void* caller, int frames) = 0;

  // Returns the output's number, or 0 and the cause in `error`.
  virtual std::uint32_t add_output(const output_request&, std::string& error) = 0;
  virtual void remove_output(std::uint32_t number) noexcept = 0;

  // The owner of a channel. If there is none yet `make` makes it; the caller then keeps the
  // module that holds its code, and `channel`, loaded.
  virtual channel_owner& own_channel(std::string_view channel,
                                     channel_owner* (*make)(standard_streams&)) noexcept = 0;
  // Writes the records so far, then runs `change` while no other is on its way. That returns
  // whether an owner's thresholds have moved.
  virtual void change_owner(bool (*change)(void*), void* argument) noexcept = 0;

  // Runs `use` on the process's one pointer of this name, which starts null, under a lock that is
  // safe across fork. It is for a feature behind its own header that needs some state. `use` must
  // not log, or call the controls.
  virtual void with_shared(std::string_view name, void (*use)(void*& shared, void* argument),
                           void* argument) = 0;

 protected:
  ~controls() = default;
};

// A control's answer as the public functions give it.
inline std::optional<std::string> if_any(std::string error) {
  if (error.empty()) return std::nullopt;
  return error;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
