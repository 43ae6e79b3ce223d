// A client of the control socket, as an output.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "../compact/encoder.hpp"
#include "../platform/control_socket.hpp"
#include "control_protocol.hpp"
#include "output.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::control {

// A connection, and the bytes that it has yet to take. Not thread-safe.
class link {
 public:
  control_socket socket;
  buffer outbox;

  bool has_more_to_send() const noexcept { return sent_ != outbox.size(); }

  SOTTO_DETAIL_COLD void add(frame kind, std::string_view content) {
    char* const at = outbox.reserve(frame_header_size + content.size());
    outbox.commit(store(store(at, kind), static_cast<std::uint32_t>(content.size())));
    append_text(outbox, content);
  }

  // Never waits. A failure closes the socket.
  SOTTO_DETAIL_COLD void send() noexcept {
    if (!has_more_to_send()) return;
    const write_result result = socket.send(outbox.view(sent_));
    if (result.error != 0) socket.close();
    sent_ += result.written;
    if (sent_ >= outbox.size() / 2) outbox.erase(0, std::exchange(sent_, 0));
  }

 private:
  std::size_t sent_ = 0;
};

// Puts records in a link's outbox, unformatted, and counts those for which there is no room. The
// delivery lock guards the link for as long as this exists.
class client_output final : public output {
 public:
  static constexpr std::size_t capacity = std::size_t{4} << 20;

  SOTTO_DETAIL_COLD explicit client_output(link& peer) : peer_(peer) {
    peer.outbox.reserve(capacity + block_.room());  // so that a crash report needs no heap
  }

  void write(const routed_record& record) override {
    if (peer_.outbox.size() + record.items.size() >= capacity) {
      ++dropped_;
      return;
    }
    encoder_.add(record);
    const bool is_last = record.origin.severity == level::fatal;
    if (encoder_.is_full() || is_last) end_block(is_last);
    if (is_last) peer_.send();  // the control thread may not run again
  }

  void note_missed(std::uint64_t count) noexcept override { dropped_ += count; }
  void finish() override { end_block(true); }
  void after_fork() noexcept override { peer_.socket.close(); }

  bool has_new_records() const noexcept { return encoder_.record_count() != 0; }

  // Moves all that it holds to the outbox. The count of drops waits for room, unless `is_last`.
  SOTTO_DETAIL_COLD void end_block(bool is_last) {
    block_.truncate(0);
    encoder_.finish(block_);
    if (!block_.empty()) peer_.add(frame::records, block_.view());
    if (dropped_ == 0 || (!is_last && peer_.outbox.size() > capacity / 2)) return;
    char count[sizeof dropped_];
    store(count, std::exchange(dropped_, 0));
    peer_.add(frame::dropped, {count, sizeof count});
  }

 private:
  link& peer_;
  compact::block_encoder encoder_;
  buffer block_{4 * compact::block_encoder::usual_block_size};
  std::uint64_t dropped_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::control
