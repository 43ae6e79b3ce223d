// Quill without its scan for unprintable characters. The user-defined type is copied, and formatted
// on the back end.
#include "loggers/quill.hpp"

#include <quill/Backend.h>
#include <quill/TriviallyCopyableCodec.h>
#include <quill/sinks/FileSink.h>

#include "harness/harness.hpp"

template <>
struct fmtquill::formatter<bench::order> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }

  static auto format(const bench::order& value, format_context& context) {
    return fmtquill::format_to(context.out(), "order {} at {}", value.id, value.price);
  }
};

template <>
struct quill::Codec<bench::order> : quill::TriviallyCopyableTypeCodec<bench::order> {};

namespace bench {
namespace {

void start(const setup& wanted) {
  quill::BackendOptions backend;
  backend.check_printable_char = {};
  backend.error_notifier = [](const std::string& text) {
    const bool was_full = text.find("blocking occurrences") != std::string::npos;
    if (!was_full) std::fprintf(stderr, "%s\n", text.c_str());
  };
  quill::Backend::start(backend);

  const quill::PatternFormatterOptions pattern(
      "%(log_level_short_code)%(time) %(thread_id) %(short_source_location)] %(message)",
      "%Y%m%d %H:%M:%S.%Qus", quill::Timezone::LocalTime,
      /*add_metadata_to_multi_line_logs=*/false);
  quill::FileSinkConfig file;
  file.set_write_buffer_size(write_buffer_bytes);
  file_logger = frontend::create_or_get_logger(
      "bench", frontend::create_or_get_sink<quill::FileSink>(wanted.folder + "/app.log", file),
      pattern);
  frontend::preallocate();
  file_logger->flush_log();  // the back end calibrates its clock on the first event
}

void finish() { file_logger->flush_log(); }

}  // namespace
}  // namespace bench

#define BENCH_FORMAT(...) QUILL_LOG_INFO(file_logger, __VA_ARGS__)
#define BENCH_VERBOSE(...) QUILL_LOG_DEBUG(file_logger, "request {} took {} ms for {}", __VA_ARGS__)

#include "loggers/statements.hpp"
