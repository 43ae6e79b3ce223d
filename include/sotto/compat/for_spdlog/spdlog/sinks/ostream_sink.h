// Lines to a std::ostream, which must outlive the sink.
#pragma once

#include <mutex>
#include <ostream>

#include "base_sink.h"

namespace spdlog::sinks {

// It uses the stream under base_sink's lock, which does not guard it against other writers.
template <class Mutex>
class ostream_sink final : public base_sink<Mutex> {
 public:
  explicit ostream_sink(std::ostream& stream, bool flushes_each = false)
      : stream_(stream), flushes_each_(flushes_each) {}

 protected:
  void sink_it_(const details::log_msg& record) override {
    memory_buf_t line;
    this->formatter_->format(record, line);
    stream_.write(line.data(), static_cast<std::streamsize>(line.size()));
    if (flushes_each_) stream_.flush();
  }

  void flush_() override { stream_.flush(); }

 private:
  std::ostream& stream_;
  bool flushes_each_;
};

using ostream_sink_mt = ostream_sink<std::mutex>;
using ostream_sink_st = ostream_sink<details::null_mutex>;

}  // namespace spdlog::sinks
