// Prints what each failure throws, where TVM's errors are tvm-ffi's. dialects_test.cpp runs it.
#include <tvm/ffi/error.h>
#include <tvm/runtime/logging.h>

#include <iostream>

#line 1 "app.cc"
int main() {
  for (const char* text : {"stop", "ValueError: bad", "in f: TypeError:odd"}) {
    try {
      LOG(FATAL) << text;
    } catch (const tvm::ffi::Error& error) {
      std::cout << error.what() << '\n';
    }
  }
}
