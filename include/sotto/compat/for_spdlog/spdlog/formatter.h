// Declares the interface that turns a record into a line. A sink calls its formatter under its
// lock.
#pragma once

#include <memory>

#include "details/log_msg.h"

namespace spdlog {

// format() appends to `line`. A formatter need not be thread-safe, since each sink has its own.
class formatter {
 public:
  virtual ~formatter() = default;
  virtual void format(const details::log_msg& record, memory_buf_t& line) = 0;
  virtual std::unique_ptr<formatter> clone() const = 0;
};

}  // namespace spdlog
