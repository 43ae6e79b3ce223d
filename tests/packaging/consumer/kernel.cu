// Host code that logs, beside device code.
#include <sotto/log.hpp>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

void launch(float* values, int count) {
  SOTTO_CHECK_GT(count, 0) << "nothing to scale";
  SOTTO_VLOG(1, "launching {} threads", count).with("bytes", count * sizeof(float));
  scale<<<1, count>>>(values);
  SOTTO_LOG(INFO) << "launched " << values;
}

// Without a GPU both the allocation and the launch fail, and the host code still logs.
int main() {
  float* values = nullptr;
  cudaMalloc(&values, 4 * sizeof(float));
  launch(values, 4);
}
