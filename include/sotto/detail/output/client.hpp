// A client of the control socket, as an output.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "../base/exceptions.hpp"
#include "../compact/encoder.hpp"
#include "../platform/control_socket.hpp"
#include "control_protocol.hpp"
#include "output.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::control {

// A connection, and the bytes that it has yet to take. Not thread-safe.
class link {
 public:
  // A frame of records is no larger, so that send_ahead() can always complete one.
  static constexpr std::size_t piece_size = std::size_t{32} << 10;

  control_socket socket;

  std::size_t size() const noexcept { return outbox_.size(); }
  bool has_more_to_send() const noexcept { return sent_ != outbox_.size(); }
  void reserve(std::size_t bytes) { outbox_.reserve(bytes); }

  // The greeting must come before any frame.
  void greet(std::string_view line) {
    append_text(outbox_, line);
    frame_end_ = line.size();
  }

  SOTTO_DETAIL_COLD void add(frame kind, std::string_view content) {
    char* const at = outbox_.reserve(frame_header_size + content.size());
    outbox_.commit(store(store(at, kind), static_cast<std::uint32_t>(content.size())));
    append_text(outbox_, content);
  }

  // Adds a frame for the count, unless that is 0.
  SOTTO_DETAIL_COLD void add_count(frame kind, std::uint64_t count) {
    char bytes[sizeof count];
    store(bytes, count);
    if (count != 0) add(kind, {bytes, sizeof bytes});
  }

  // Never waits. A failure closes the socket.
  void send() noexcept { send_up_to(outbox_.size()); }

  // Sends a count before the frames that wait, even if the peer has stopped reading.
  SOTTO_DETAIL_COLD void send_ahead(frame kind, std::uint64_t count) noexcept {
    char bytes[frame_header_size + sizeof count];
    store(store(store(bytes, kind), std::uint32_t{sizeof count}), count);
    socket.with_extra_room([&] {
      send_up_to(frame_end_);
      if (sent_ == frame_end_) socket.send({bytes, sizeof bytes});
    });
  }

 private:
  SOTTO_DETAIL_COLD void send_up_to(std::size_t end) noexcept {
    if (sent_ == end) return;
    const write_result result = socket.send({outbox_.data() + sent_, end - sent_});
    if (result.error != 0) socket.close();
    sent_ += result.written;
    while (frame_end_ < sent_)
      frame_end_ += frame_header_size + load<std::uint32_t>(outbox_.data() + frame_end_ + 1);
    if (sent_ < outbox_.size() / 2) return;
    frame_end_ -= sent_;
    outbox_.erase(0, std::exchange(sent_, 0));
  }

  buffer outbox_;
  std::size_t sent_ = 0;
  std::size_t frame_end_ = 0;  // of the last frame that has been sent, wholly or in part
};

// Puts records in a link's outbox, unformatted, and counts those for which there is no room. The
// delivery lock guards the link for as long as this exists.
class client_output final : public output {
 public:
  SOTTO_DETAIL_COLD explicit client_output(link& peer) : peer_(peer) {
    peer.reserve(backlog_limit + block_.room());  // so that a crash report needs no heap
  }

  void write(const routed_record& record) override {
    ++total_;
    if (peer_.size() + record.items.size() < backlog_limit) {
      encoder_.add(record);
    } else {
      ++(record.items.size() < backlog_limit ? dropped_ : too_large_);
    }
    if (record.origin.severity == level::fatal) return finish();
    if (encoder_.is_full()) end_block(false);
  }

  void note_missed(std::uint64_t count) noexcept override {
    total_ += count;
    dropped_ += count;
  }

  // The control thread may not run again. So this sends what it can, and if anything is left, the
  // total from which the command can tell how many records it lacks.
  SOTTO_DETAIL_COLD void finish() override {
    end_block(true);
    peer_.send();
    if (peer_.has_more_to_send()) peer_.send_ahead(frame::total, total_);
  }

  void after_fork() noexcept override { peer_.socket.close(); }

  bool has_new_records() const noexcept { return encoder_.record_count() != 0; }

  // Moves all that it holds to the outbox. The counts of drops wait for room, unless `is_last`.
  SOTTO_DETAIL_COLD void end_block(bool is_last) {
    const std::size_t records = encoder_.record_count();
    contain([this] { add_block(); },
            [&](const char*) {
              dropped_ += records;
              encoder_.restart();  // or later blocks would refer to this one
            });
    if (peer_.size() > (is_last ? backlog_limit + counts_room : backlog_limit / 2)) return;
    peer_.add_count(frame::dropped, std::exchange(dropped_, 0));
    peer_.add_count(frame::too_large, std::exchange(too_large_, 0));
  }

 private:
  // Fatal records that throw can come without end, so the counts that they force have a bound too.
  static constexpr std::size_t counts_room = 3 * compact::block_encoder::usual_block_size;

  // Without memory it throws, and leaves the outbox as it was.
  void add_block() {
    block_.truncate(0);
    encoder_.finish(block_);
    peer_.reserve(block_.size() + (block_.size() / link::piece_size + 1) * frame_header_size);
    for (std::size_t at = 0; at < block_.size(); at += link::piece_size)
      peer_.add(frame::records, block_.view(at).substr(0, link::piece_size));
  }

  link& peer_;
  compact::block_encoder encoder_;
  buffer block_{4 * compact::block_encoder::usual_block_size};
  std::uint64_t total_ = 0;
  std::uint64_t dropped_ = 0;
  std::uint64_t too_large_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::control
