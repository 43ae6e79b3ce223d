#include "module.hpp"

#include <sotto/call_trace.hpp>
#include <sotto/detail/platform/clock.hpp>

#include "inline_statement.hpp"

void ENTRY(request what, int number) {
  switch (what) {
    case request::log: SOTTO_INFO("{}", number); break;
    case request::log_verbosely: SOTTO_VLOG(1) << number; break;
    case request::log_inline: log_from_inline_function(number); break;
    case request::turn_up: SOTTO_CHECK(!sotto::set_spec("1")); break;
    case request::trace: SOTTO_INFO("{}", sotto::backtrace()); break;
    case request::fail: SOTTO_CHECK_EQ(number, 0); break;
    case request::read_zone: sotto::detail::local_time(number); break;
    case request::log_with_fields: {
      const sotto::scoped_field field("origin", "plugin");
      SOTTO_INFO("plugin {}", number).with("literal key", "literal");
    }
  }
}

extern "C" [[gnu::visibility("default")]] void begin_call(sotto::call_trace& out, int number) {
  SOTTO_CALL_TRACE(call, INFO, "call", number);
  out = std::move(call);
}
