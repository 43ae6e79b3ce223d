// How an async logger starts. Its mode and its overflow policy apply to its own records alone.
#pragma once

#include <algorithm>

#include "../../../../configure.hpp"
#include "../async_logger.h"
#include "../details/thread_pool.h"

namespace spdlog {

SOTTO_SPDLOG_BODY void async_logger::start(const std::weak_ptr<details::thread_pool>& pool,
                                           async_overflow_policy policy) {
  drops_ = policy != async_overflow_policy::block;
  make_async();
  // Each thread has a queue, so only a logger that would lose records gets larger ones.
  std::atomic<std::size_t>& largest = dialect::shared::get().largest_pool;
  const std::shared_ptr<details::thread_pool> known = pool.lock();
  if (!drops_ || !known || known->records_ <= largest) return;
  constexpr std::size_t record_size = 128;
  constexpr std::size_t record_limit = (32 << 20) / record_size;
  largest = known->records_;
  sotto::settings wanted;
  wanted.queue_size = (std::min)(known->records_, record_limit) * record_size;
  sotto::configure(wanted);
}

}  // namespace spdlog
