// glog's macros under NDEBUG.
#undef NDEBUG
#define NDEBUG
#include <glog/logging.h>

#include <iostream>

#include "support/process.hpp"

CHILD_SCENARIO(glog_compiled_out) {
  int calls = 0;
  // These three are expressions, as on glog.
  calls == 0 ? (DLOG(FATAL) << ++calls) : void();
  calls == 0 ? (DLOG_IF(INFO, ++calls) << ++calls) : void();
  calls == 0 ? (DLOG_ASSERT(++calls == 0)) : void();
  DVLOG(0) << ++calls;
  DCHECK_EQ(++calls, 0);
  std::cout << calls;
}
