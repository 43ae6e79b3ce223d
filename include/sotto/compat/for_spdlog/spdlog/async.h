// Making async loggers.
//
//   auto log = spdlog::basic_logger_mt<spdlog::async_factory>("app", "logs/app.log");
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "async_logger.h"
#include "details/registry.h"
#include "details/thread_pool.h"

namespace spdlog {

inline void init_thread_pool(std::size_t records, std::size_t threads,
                             const std::function<void()>& on_thread_start = {},
                             const std::function<void()>& on_thread_stop = {}) {
  details::registry::instance().set_tp(
      std::make_shared<details::thread_pool>(records, threads, on_thread_start, on_thread_stop));
}

// Null before init_thread_pool, or the first use of a factory.
inline std::shared_ptr<details::thread_pool> thread_pool() {
  return details::registry::instance().get_tp();
}

// Makes and registers an async logger with one sink, and first a default pool if there is none. It
// has no state, and relies on the locks of the registry.
template <async_overflow_policy Policy = async_overflow_policy::block>
struct async_factory_impl {
  template <class Sink, class... Args>
  static std::shared_ptr<async_logger> create(std::string name, Args&&... args) {
    if (!thread_pool()) init_thread_pool(details::default_async_q_size, 1);
    auto made = std::make_shared<async_logger>(std::move(name),
                                               std::make_shared<Sink>(std::forward<Args>(args)...),
                                               thread_pool(), Policy);
    details::registry::instance().initialize_logger(made);
    return made;
  }
};

using async_factory = async_factory_impl<async_overflow_policy::block>;
using async_factory_nonblock = async_factory_impl<async_overflow_policy::overrun_oldest>;

template <class Sink, class... Args>
std::shared_ptr<logger> create_async(std::string name, Args&&... args) {
  return async_factory::create<Sink>(std::move(name), std::forward<Args>(args)...);
}

template <class Sink, class... Args>
std::shared_ptr<logger> create_async_nb(std::string name, Args&&... args) {
  return async_factory_nonblock::create<Sink>(std::move(name), std::forward<Args>(args)...);
}

}  // namespace spdlog
