// A program written for glog. Only sotto gives it a say through SOTTO_FORMAT.
#include <glog/logging.h>

int main(int argc, char** argv) {
  FLAGS_logtostderr = true;
  google::InitGoogleLogging(argv[0]);
  CHECK_EQ(argc, 1);
  LOG(INFO) << "written for glog";
}
