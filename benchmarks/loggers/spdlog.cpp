// spdlog as a compiled library, through a logger pointer. Where one thread writes it has no lock,
// unless BENCH_THREAD_SAFE asks for one. The same source is built against sotto's drop-in, with
// another include path and no other change.
#define SPDLOG_ACTIVE_LEVEL SPDLOG_LEVEL_DEBUG

#include <spdlog/async.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/spdlog.h>

#include "harness/harness.hpp"
#include "loggers/order_formatter.hpp"

namespace bench {

std::shared_ptr<spdlog::logger> file_logger;  // the generated statements use it too

namespace {

constexpr std::size_t queue_records = 8192;  // spdlog's default
constexpr std::size_t backtrace_records = 1024;

void start(const setup& wanted) {
  const std::string path = wanted.folder + "/app.log";
  spdlog::file_event_handlers large_buffer;
  large_buffer.after_open = [](const spdlog::filename_t& /*name*/, std::FILE* file) {
    static std::array<char, write_buffer_bytes> buffer;
    std::setvbuf(file, buffer.data(), _IOFBF, buffer.size());
  };
  if (wanted.mode == "async") {
    spdlog::init_thread_pool(queue_records, 1);
    file_logger =
        spdlog::basic_logger_st<spdlog::async_factory>("bench", path, false, large_buffer);
  } else if (wanted.threads == 1 && !std::getenv("BENCH_THREAD_SAFE")) {
    file_logger = spdlog::basic_logger_st("bench", path, false, large_buffer);
  } else {
    file_logger = spdlog::basic_logger_mt("bench", path, false, large_buffer);
  }
  file_logger->set_pattern("%L%Y%m%d %T.%f %t %s:%#] %v");
  if (wanted.mode == "flushed") file_logger->flush_on(spdlog::level::info);
  if (wanted.mode == "backtrace") file_logger->enable_backtrace(backtrace_records);
}

void finish() {
  file_logger->flush();
  spdlog::shutdown();  // an async flush is only queued; this waits for it
}

}  // namespace
}  // namespace bench

#define BENCH_FORMAT(...) SPDLOG_LOGGER_INFO(file_logger, __VA_ARGS__)
#define BENCH_VERBOSE(...) \
  SPDLOG_LOGGER_DEBUG(file_logger, "request {} took {} ms for {}", __VA_ARGS__)

#include "loggers/statements.hpp"
