// Declares the functions that make the outputs which only code can ask for, such as sinks and
// subscriptions. They run in the module that asks, so only files that include their public headers
// compile them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "../../record.hpp"
#include "../../targets.hpp"
#include "controls.hpp"
#include "linkage.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A sotto::subscription reads its records through this, and says what each function does. Any
// thread may call them, since the output behind them has a lock of its own.
class record_source {
 public:
  virtual bool wait(std::int64_t milliseconds) = 0;
  virtual std::size_t drain(void (*visit)(void*, const record&), void* argument) = 0;
  virtual std::uint64_t dropped() const noexcept = 0;

 protected:
  ~record_source() = default;
};

SOTTO_DETAIL_BACK_END output* make_user_output(std::shared_ptr<sink>, std::string_view format);
SOTTO_DETAIL_BACK_END output* make_syslog_output(const syslog_sink&, std::string_view format,
                                                 std::string& error);
SOTTO_DETAIL_BACK_END output* make_journald_output(std::string_view socket, std::string_view format,
                                                   std::string& error);
// `source` lasts as long as the output.
SOTTO_DETAIL_BACK_END output* make_subscription_output(std::string_view format,
                                                       std::size_t capacity,
                                                       record_source*& source);

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
