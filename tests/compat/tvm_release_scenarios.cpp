// TVM's macros without the macro TVM_LOG_DEBUG.
#include <iostream>
#include <sotto/compat/tvm.hpp>

#include "support/process.hpp"

CHILD_SCENARIO(tvm_compiled_out) {
  int calls = 0;
  VLOG_CONTEXT << ++calls;
  DLOG(INFO) << ++calls;
  VLOG(0) << ++calls;
  DCHECK(++calls == 0);
  DCHECK_EQ(++calls, 0);
  std::cout << calls;
}
