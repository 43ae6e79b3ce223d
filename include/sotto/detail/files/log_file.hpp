// The writing of records to an open file. rotating_file and glog's dialect derive from this, and
// decide which file that is.
#pragma once

#include <string_view>
#include <utility>

#include "../output/destination.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Every write appends whole lines, so processes that share the file need no lock between them. The
// delivery lock guards it.
class log_file : public destination {
 public:
  SOTTO_DETAIL_COLD ~log_file() override { file_.forget_unless(status_.identity); }

  bool is_open() const noexcept { return static_cast<bool>(file_); }
  int descriptor() const noexcept final { return file_.descriptor(); }

 protected:
  // With a `fallback`, lines go there while the file is not open.
  SOTTO_DETAIL_COLD log_file(std::string_view name, backlogs& list, destination* fallback)
      : destination(name, list), fallback_(fallback) {
    reserve_batch();
  }

  // Opens the file again, after the host has closed its descriptor.
  virtual void recover() = 0;

  // Learns the size and the kind of file_.
  SOTTO_DETAIL_COLD void look_at_file() noexcept {
    const file_status last = std::exchange(status_, file_.status().value_or(file_status{}));
    if (status_.identity != last.identity || status_.size < last.size) forget_blocks();
    is_plain_ = status_.regular && !file_size_is_limited();
  }

  // Writes a record to the fallback as text, while a compact log is not open.
  SOTTO_DETAIL_COLD std::size_t divert_record(const resolved_record& record, encoder& format) {
    const std::size_t size = fallback_ ? fallback_->write(record, format) : 0;
    if (fallback_) fallback_->flush();
    return size;
  }

  file file_;
  file_status status_;  // with this process's writes since the last look added to its size

 private:
  write_result send(std::string_view text) final {
    const write_result result = append(text);
    if (SOTTO_DETAIL_LIKELY(result.error != EBADF) || result.written != 0 || crashing())
      return result;
    recover();
    return append(text);
  }

  SOTTO_DETAIL_INLINE write_result append(std::string_view text) {
    if (SOTTO_DETAIL_UNLIKELY(!file_)) return divert(text);
    const write_result result =
        is_plain_ ? write_all(file_.descriptor(), text) : send_to_any(file_.descriptor(), text);
    status_.size += result.written;
    return result;
  }

  SOTTO_DETAIL_COLD write_result divert(std::string_view text) {
    if (uses_blocks()) return {0, ENOENT};
    if (fallback_) fallback_->write_text(text);
    if (fallback_) fallback_->flush();
    return {text.size(), 0};
  }

  destination* fallback_;
  bool is_plain_ = false;  // a write neither waits nor raises a signal
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
