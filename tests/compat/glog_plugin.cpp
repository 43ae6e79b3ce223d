// Has flags and a runtime of its own, and must use its host's.
#include <glog/logging.h>

extern "C" __attribute__((visibility("default"))) void visit(int n) {
  LOG(INFO) << "plugin " << n;
  VLOG(1) << "plugin verbose " << n;
}
