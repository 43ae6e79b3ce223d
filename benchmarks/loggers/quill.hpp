// Quill's logger, for each source file that has statements.
#pragma once

#include <quill/Frontend.h>
#include <quill/LogMacros.h>
#include <quill/Logger.h>

#include <cstdint>

namespace bench {

// A queue like sotto's, on which Quill is faster than on its default one.
struct fixed_queue : quill::FrontendOptions {
  static constexpr quill::QueueType queue_type = quill::QueueType::BoundedBlocking;
  static constexpr std::uint32_t initial_queue_capacity = 512 * 1024;
};
using frontend = quill::FrontendImpl<fixed_queue>;

inline frontend::logger_t* file_logger = nullptr;

}  // namespace bench
