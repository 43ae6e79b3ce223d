// How an async logger starts. Its mode and its overflow policy apply to its own records alone.
#pragma once

#include <algorithm>

#include "../async_logger.h"
#include "../details/thread_pool.h"

namespace spdlog {

SOTTO_SPDLOG_BODY void async_logger::start(const std::weak_ptr<details::thread_pool>& pool,
                                           async_overflow_policy policy) {
  if (policy != async_overflow_policy::block) {
    const std::shared_ptr<details::thread_pool> known = pool.lock();
    overflow_.capacity =
        known ? std::max<std::size_t>(known->records_, 1) : details::default_async_q_size;
    overflow_.drops_oldest = policy == async_overflow_policy::overrun_oldest;
    if (known) overflow_.dropped = overflow_.drops_oldest ? known->overruns_ : known->discards_;
  }
  make_async();
}

}  // namespace spdlog
