// The outputs behind add_sink that the settings cannot ask for.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "../port/sink_makers.hpp"

SOTTO_DETAIL_IGNORE_FALSE_WARNINGS
#include "record_maker.hpp"
#include "syslog.hpp"
SOTTO_DETAIL_RESTORE_WARNINGS

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Calls a sink of the user's. Only the thread that has the sink_runner's turn uses it, under no
// lock.
class SOTTO_DETAIL_LOCAL user_output final : public output {
 public:
  user_output(std::shared_ptr<sink> target, std::string_view format)
      : sink_(std::move(target)), records_(format) {}

  void write(const routed_record& source) override { sink_->write(records_.make(source)); }
  void flush() override { sink_->flush(); }

 private:
  std::shared_ptr<sink> sink_;
  record_maker records_;
};

SOTTO_DETAIL_BACK_END_BODY output* make_user_output(std::shared_ptr<sink> target,
                                                    std::string_view format) {
  return new user_output(std::move(target), format);
}

SOTTO_DETAIL_BACK_END_BODY output* make_syslog_output(const syslog_sink& target,
                                                      std::string_view format, std::string& error) {
  return make_daemon_output<syslog_daemon>(target, format, error);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
