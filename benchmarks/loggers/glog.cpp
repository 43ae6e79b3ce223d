// glog's default set-up, which buffers info records. The same source is built against sotto's
// drop-in, with another include path and no other change.
#include <glog/logging.h>

#include "harness/harness.hpp"

namespace bench {
namespace {

void start(const setup& wanted) {
  FLAGS_log_dir = wanted.folder;
  if (wanted.mode == "flushed") FLAGS_logbuflevel = -1;
  google::InitGoogleLogging("bench");
}

void finish() { google::FlushLogFiles(google::GLOG_INFO); }

}  // namespace
}  // namespace bench

#define BENCH_STREAM LOG(INFO)
#define BENCH_VERBOSE(id, millis, path) \
  VLOG(1) << "request " << (id) << " took " << (millis) << " ms for " << (path)

#include "loggers/statements.hpp"
