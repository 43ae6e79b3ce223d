// Links glog_plugin.cpp as a library that exports nothing of glog's. same_as_glog_test.cpp runs it.
#include <gflags/gflags.h>
#include <glog/logging.h>

extern "C" void visit(int n);

int main(int argc, char** argv) {
  FLAGS_log_prefix = false;
  google::InitGoogleLogging(argv[0]);
  gflags::ParseCommandLineFlags(&argc, &argv, true);
  VLOG(1) << "host verbose";
  visit(1);
  FLAGS_v = 0;
  visit(2);
  gflags::SetCommandLineOption("v", "2");
  VLOG(2) << "host again";
}
