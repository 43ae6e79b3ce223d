// Provides the locks of the console sinks. The _mt ones all share one, so their lines never mix.
#pragma once

#include <mutex>

#include "../dialect/shared.hpp"
#include "null_mutex.h"

namespace spdlog::details {

struct console_mutex {
  using mutex_t = std::mutex;
  static mutex_t& mutex() { return dialect::shared::get().console; }
};

struct console_nullmutex {
  using mutex_t = null_mutex;
  static mutex_t& mutex() {
    static constinit mutex_t none;
    return none;
  }
};

}  // namespace spdlog::details
