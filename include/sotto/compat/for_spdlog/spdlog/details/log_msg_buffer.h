// A record that can be kept.
#pragma once

#include <memory>
#include <string>

#include "log_msg.h"

namespace spdlog::details {

// It owns a copy of the record's texts, which never changes. Copies of the buffer share it.
class log_msg_buffer : public log_msg {
 public:
  log_msg_buffer() = default;
  explicit log_msg_buffer(const log_msg& original)
      : log_msg(original),
        texts_(std::make_shared<texts>(texts{{logger_name.data(), logger_name.size()},
                                             {payload.data(), payload.size()},
                                             source.filename ? source.filename : "",
                                             source.funcname ? source.funcname : ""})) {
    logger_name = texts_->name;
    payload = texts_->message;
    if (source.filename) source.filename = texts_->file.c_str();
    if (source.funcname) source.funcname = texts_->function.c_str();
  }

 private:
  struct texts {
    std::string name, message, file, function;
  };

  std::shared_ptr<const texts> texts_;
};

}  // namespace spdlog::details
