// Implements TVM's statements under TVM_LOG_CUSTOMIZE, where two functions of the program take the
// place of stderr and of the throw.
#pragma once

#include <string>

#include "front.hpp"

namespace tvm::runtime::detail {

// The program defines these. `level` is a TVM_LOG_LEVEL_ constant.
void LogMessageImpl(const std::string& file, int lineno, int level, const std::string& message);
[[noreturn]] void LogFatalImpl(const std::string& file, int lineno, const std::string& message);

}  // namespace tvm::runtime::detail

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A front end that calls those functions on the thread that logs, under no lock.
struct tvm_custom_front : tvm_front {
  SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE static void post(draft_stream& stream) {
    draft* const record = finished_draft(stream);
    if ((record->destination & channel_owner_bits) == 0) return tvm_front::post(stream);
    const site origin = origin_of(*record);
    const std::string file(origin.file);
    const std::string message = message_of(*record);
    post_past_owner(record);
    const int tvm_level = origin.severity >= level::info      ? 1
                          : origin.severity == level::warning ? 2
                                                              : 3;
    ::tvm::runtime::detail::LogMessageImpl(file, origin.line, tvm_level, message);
  }

  [[noreturn]] SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD static void stop(draft_stream& stream,
                                                                     const void* /*caller*/) {
    const draft_holder failed{finished_draft(stream)};
    record_failure(*failed.record);
    const site origin = origin_of(*failed.record);
    ::tvm::runtime::detail::LogFatalImpl(std::string(origin.file), origin.line,
                                         message_of(*failed.record));
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
