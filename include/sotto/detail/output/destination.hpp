// A place that takes lines: it gathers them, and sends them in one write, whole.
//
// It never waits for a reader. What a pipe or a terminal does not take stays here as a backlog, and
// whoever needs it written waits outside the delivery lock.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "../base/array.hpp"
#include "../compact/encoder.hpp"
#include "../render/encoder.hpp"
#include "../waiting/stall_timer.hpp"
#include "backlogs.hpp"
#include "losses.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It needs the delivery lock.
class destination {
 public:
  destination(const destination&) = delete;
  destination& operator=(const destination&) = delete;
  SOTTO_DETAIL_COLD virtual ~destination() = default;

  // Returns the size of the line.
  virtual std::size_t write(const resolved_record& record, encoder& format) {
    const std::size_t size = render(record, format);
    end_record();
    return size;
  }

  SOTTO_DETAIL_OUTLINE void write_text(std::string_view lines) {
    lines_.truncate(ended());
    append_text(lines_, lines);
    expect_notice();
    end_record();
  }

  // The next line is not a statement's record.
  void expect_notice() noexcept { ++notices_; }

  void flush() {
    if (blocks_ && blocks_->record_count() != 0) end_block();
    if (!ends_.empty()) send_batch();
  }

  // Says what has been lost, here if that works again and else on stderr.
  SOTTO_DETAIL_COLD void finish(encoder& format) {
    flush();
    if (losses_ && ends_.empty()) begin_with_loss_report(format);
    flush();
    losses_.warn_and_clear();
  }

  // For one that is about to be destroyed. What has still not been taken is lost.
  SOTTO_DETAIL_COLD void close(encoder& format) {
    finish(format);
    if (const std::string lost = give_up(); !lost.empty()) warn(lost);
  }

  SOTTO_DETAIL_COLD void after_fork() noexcept {
    if (blocks_) blocks_->restart();
    losses_.clear();
    notices_ = 0;
    clear();
  }

  SOTTO_DETAIL_COLD void begin_crash() noexcept {
    crashing_ = true;
    forget_blocks();
    losses_.tell_in_crash();
    losses_.silence();
  }

  // The rest of the interface is for one that has a backlog.

  virtual int descriptor() const noexcept = 0;
  destination* next_backlog() const noexcept { return next_backlog_; }
  bool holds(ticket_range wanted) const noexcept {
    std::size_t index = first_unsent_;
    while (index < ends_.size() && ends_[index].ticket < wanted.first) ++index;
    return index < ends_.size() && ends_[index].ticket <= wanted.last;
  }

  // Whether a statement with this route and level must wait for it to take some of its backlog.
  bool is_full_for(route statement, level severity) const noexcept {
    return is_full_ && (statement & fed_by_) != 0 && severity <= fed_up_to_;
  }

  // Whether it has taken nothing for `patience_ms`, or for as long as anyone waits for it.
  SOTTO_DETAIL_COLD bool has_stalled(int patience_ms = deadline::never_ms) noexcept {
    const int own_ms = is_daemon_ ? backlogs_->rules.stall_ms : backlogs_->stream_stall_ms;
    return stall_.has_stalled(sent_ever_, (std::min)(patience_ms, own_ms));
  }

  // Drops the backlog, if any, and returns the account of all that has been lost.
  SOTTO_DETAIL_COLD std::string give_up() {
    if (ends_.empty()) return {};
    losses_.silence();
    lose_the_rest(ETIMEDOUT);
    return losses_.summary();
  }

 protected:
  SOTTO_DETAIL_COLD destination(std::string_view name, backlogs& list)
      : losses_(name), backlogs_(&list) {}

  // For a daemon's socket. It must join() before it is written to.
  SOTTO_DETAIL_COLD explicit destination(std::string_view name) : losses_(name), is_daemon_(true) {}
  void join(backlogs& list) noexcept { backlogs_ = &list; }

  void limit_batches(std::uint64_t size) noexcept {
    if (size < batch_size) flush_at_ = batch_limit_ = static_cast<std::uint32_t>(size);
  }

  // Makes the room that a crash report needs, since the heap may be broken by then.
  SOTTO_DETAIL_COLD void reserve_batch() {
    lines_.reserve(2 * batch_size);
    ends_.reserve(record_limit);
  }

  // Runs before a batch, but not between the parts in which one may go. It must not throw.
  virtual void before_send(std::size_t /*size*/) {}
  // Gives EAGAIN where it would have to wait.
  virtual write_result send(std::string_view lines) = 0;

  // A send() for a descriptor of any kind.
  SOTTO_DETAIL_OUTLINE static write_result send_to_any(int target,
                                                       std::string_view lines) noexcept {
    return without_write_signals([&] { return write_available(target, lines); });
  }

  // A record is render(), any change to its line, then end_record().
  SOTTO_DETAIL_INLINE std::size_t render(const resolved_record& record, encoder& format) {
    const std::size_t start = begin_record(record, format);
    format.render(lines_, record);
    return lines_.size() - start;
  }

  // Returns where in lines() the record begins.
  SOTTO_DETAIL_INLINE std::size_t begin_record(const resolved_record& record, encoder& format) {
    if (SOTTO_DETAIL_UNLIKELY(ends_.empty())) begin_batch(record, format);
    lines_.truncate(ended());  // drops a line that an exception or a crash cut short
    return lines_.size();
  }

  // Adds a record to lines() such that it does not continue one that was cut short.
  virtual void render_alone(const resolved_record& record, encoder& format) {
    if (in_mid_line_) append_text(lines_, "\n");
    format.render(lines_, record);
  }

  SOTTO_DETAIL_INLINE void end_record() {
    if (SOTTO_DETAIL_UNLIKELY(has_backlog_) && !admit()) return lines_.truncate(ended());
    ends_.push_back({lines_.size(), backlogs_->next_ticket});
    if (SOTTO_DETAIL_UNLIKELY(lines_.size() >= flush_at_ || ends_.size() % record_limit == 0))
      send_batch();
  }

  // From here on it takes only write_to_block(), and the blocks of a compact log stand for lines.
  SOTTO_DETAIL_COLD void use_blocks() { blocks_ = std::make_unique<compact::block_encoder>(); }
  bool uses_blocks() const noexcept { return blocks_ != nullptr; }
  bool is_between_blocks() const noexcept { return blocks_->record_count() == 0; }

  // For when what has been sent is no longer where the next blocks go.
  void forget_blocks() noexcept {
    if (blocks_) blocks_->forget_earlier_blocks();
  }

  SOTTO_DETAIL_INLINE std::size_t write_to_block(const resolved_record& record, encoder& format) {
    if (SOTTO_DETAIL_UNLIKELY(has_backlog_) && !admit()) return 0;
    if (SOTTO_DETAIL_UNLIKELY(is_between_blocks()) && ends_.empty()) begin_batch(record, format);
    const std::size_t size = blocks_->add(record);
    if (SOTTO_DETAIL_UNLIKELY(blocks_->is_full() || blocks_->size() >= batch_limit_)) flush();
    return size;
  }

  // The size of the records that have been ended.
  std::size_t ended() const noexcept { return ends_.empty() ? 0 : ends_.back().offset; }
  buffer& lines() noexcept { return lines_; }
  bool crashing() const noexcept { return crashing_; }

 private:
  static constexpr std::size_t batch_size = std::size_t{256} << 10;
  static constexpr std::size_t record_limit = 4096;

  struct record_end {
    std::size_t offset;
    wait_ticket ticket;
    std::size_t records = 1;
  };

  // What a block must define depends on the file that it goes to, so that is settled first.
  SOTTO_DETAIL_OUTLINE void end_block() {
    if (!has_backlog_) before_send(ended() + blocks_->size());
    const std::size_t records = blocks_->record_count();
    if (SOTTO_DETAIL_LIKELY(finish_block())) return;
    const std::size_t own = (std::min)(records, notices_ - (leads_with_report_ ? 1 : 0));
    notices_ -= own;
    backlogs_->counts.add(tally::lost, records - own);
    losses_.add_lost(records, ENOMEM);
  }

  // Returns false if memory runs out. The block is then dropped, and the encoder starts afresh, so
  // that no later block relies on its definitions.
  SOTTO_DETAIL_OUTLINE bool finish_block() {
    const std::size_t records = blocks_->record_count();
    const std::size_t count = ends_.size();
    lines_.truncate(ended());
    contain(
        [&] {
          blocks_->finish(lines_);
          ends_.push_back({lines_.size(), backlogs_->next_ticket, records});
        },
        [&](const char*) { blocks_->restart(); });
    return ends_.size() != count;
  }

  SOTTO_DETAIL_INLINE void begin_batch(const resolved_record& first, encoder& format) {
    reporter_ = first.thread;
    if (SOTTO_DETAIL_UNLIKELY(losses_) && !crashing_) begin_with_loss_report(format);
  }

  SOTTO_DETAIL_COLD void begin_with_loss_report(encoder& format) {
    lines_.truncate(0);
    if (blocks_) {
      blocks_->add(losses_.report(reporter_));
      if (!finish_block()) return;
    } else {
      render_alone(losses_.report(reporter_), format);
      ends_.push_back({lines_.size(), backlogs_->next_ticket});
    }
    expect_notice();
    leads_with_report_ = true;
  }

  // In a crash there is no later, so it waits for a reader until that stands still for a moment.
  SOTTO_DETAIL_OUTLINE void send_batch() {
    send_available();
    while (SOTTO_DETAIL_UNLIKELY(crashing_) && has_backlog_) {
      stuck_ = stuck_ || !wait_until_writable(descriptor(), deadline::brief_ms);
      stuck_ ? lose_the_rest(ETIMEDOUT) : send_available_again();
    }
  }

  SOTTO_DETAIL_COLD void send_available_again() { send_available(); }

  SOTTO_DETAIL_INLINE void send_available() {
    lines_.truncate(ended());
    if (!has_backlog_ && !blocks_) before_send(lines_.size());
    const write_result result = send(lines_.view(sent_));
    sent_ += result.written;
    sent_ever_ += result.written;
    if (result.written != 0) in_mid_line_ = lines_.data()[sent_ - 1] != '\n';
    if (SOTTO_DETAIL_UNLIKELY(leads_with_report_) && sent_ >= ends_[0].offset) {
      leads_with_report_ = false;
      losses_.note_report_written();
    }
    if (SOTTO_DETAIL_LIKELY(sent_ == lines_.size())) {
      if (SOTTO_DETAIL_LIKELY(notices_ == 0 && !blocks_)) {
        backlogs_->counts.add(tally::written, ends_.size() - first_unsent_);
      } else {
        count_up_to(ends_.size(), tally::written);
      }
      return clear();
    }
    std::size_t end = first_unsent_;
    while (ends_[end].offset <= sent_) ++end;
    count_up_to(end, tally::written);
    const bool waits = result.error == EAGAIN && !(backlogs_->is_exiting && has_stalled());
    waits ? keep_backlog() : lose_the_rest(result.error);
  }

  // Counts the records from first_unsent_ up to `end`, and moves it there. Returns their number.
  SOTTO_DETAIL_COLD std::size_t count_up_to(std::size_t end, tally fate) noexcept {
    std::size_t records = end - first_unsent_;
    for (; blocks_ && first_unsent_ < end; ++first_unsent_)
      records += ends_[first_unsent_].records - 1;
    first_unsent_ = end;
    const std::size_t own = records < notices_ ? records : notices_;
    notices_ -= own;
    backlogs_->counts.add(fate, records - own);
    return records;
  }

  SOTTO_DETAIL_COLD void keep_backlog() noexcept {
    if (!std::exchange(has_backlog_, true)) next_backlog_ = std::exchange(backlogs_->first, this);
    if (sent_ > lines_.size() / 2) {
      ends_.erase(0, std::exchange(first_unsent_, 0));
      for (record_end& each : ends_) each.offset -= sent_;
      lines_.erase(0, std::exchange(sent_, 0));
    }
    flush_at_ = lines_.size() + batch_limit_;
    set_full(ended() - sent_ >= backlogs_->rules.size);
  }

  // Whether the backlog takes the record that is being offered. If not, that is counted.
  SOTTO_DETAIL_COLD bool admit() {
    const auto [record, filter] = backlogs_->offered;
    if (!record) return true;
    const std::size_t held = ended() - sent_;
    if ((filter->bit & ~fed_by_) != 0 || filter->limit > fed_up_to_) set_full(false);
    fed_by_ |= filter->bit;
    fed_up_to_ = louder(fed_up_to_, filter->limit);
    set_full(held >= backlogs_->rules.size);
    if (!is_full_ && !is_dropping_) return true;

    const tally fate = backlogs_->rules.fate_of(*record, held, is_dropping_, has_stalled());
    if (fate == tally::written) return true;
    if (record->destination == notice_route) {
      notices_ -= notices_ != 0 ? 1 : 0;
    } else {
      backlogs_->counts.add(fate);
      is_dropping_ = fate == tally::dropped;
      is_dropping_ ? losses_.add_dropped() : losses_.add_lost(1, ETIMEDOUT);
    }
    return false;
  }

  SOTTO_DETAIL_COLD void set_full(bool is_full) noexcept {
    if (std::exchange(is_full_, is_full) == is_full) return;
    backlogs_->full.assign([this](level severity) {
      route bits = 0;
      for (const destination* each = backlogs_->first; each; each = each->next_backlog_)
        bits |= each->is_full_for(every_bit, severity) ? each->fed_by_ : 0;
      return bits;
    });
  }

  SOTTO_DETAIL_COLD void lose_the_rest(int error) {
    const std::size_t lost = count_up_to(ends_.size(), tally::lost);
    losses_.add_lost(lost - (leads_with_report_ ? 1 : 0), error);
    forget_blocks();
    clear();
  }

  SOTTO_DETAIL_OUTLINE void clear() {
    if (SOTTO_DETAIL_UNLIKELY(has_backlog_)) {
      set_full(false);
      fed_by_ = 0;
      fed_up_to_ = level::fatal;
      is_dropping_ = false;
      destination** link = &backlogs_->first;
      while (*link != this) link = &(*link)->next_backlog_;
      *link = next_backlog_;
    }
    ends_.truncate(0);
    sent_ = first_unsent_ = 0;
    flush_at_ = batch_limit_;
    has_backlog_ = leads_with_report_ = false;
    crashing_ ? lines_.truncate(0) : lines_.clear();
    // The records have been counted by now, so a lack of memory must not fail the last of them.
    if (SOTTO_DETAIL_UNLIKELY(lines_.room() == 0))
      contain([this] { reserve_batch(); }, [](const char*) {});
  }

  std::unique_ptr<compact::block_encoder> blocks_;
  buffer lines_;
  array<record_end> ends_;
  std::size_t batch_limit_ = batch_size;
  std::size_t flush_at_ = batch_size;
  std::size_t sent_ = 0;          // bytes of lines_
  std::size_t first_unsent_ = 0;  // in ends_
  std::size_t notices_ = 0;       // among those from there on
  bool in_mid_line_ = false;
  bool crashing_ = false;
  bool stuck_ = false;

  loss_count losses_;
  thread_label reporter_;
  bool leads_with_report_ = false;

  backlogs* backlogs_ = nullptr;
  bool is_daemon_ = false;
  bool has_backlog_ = false;
  bool is_full_ = false;
  bool is_dropping_ = false;
  // The bits and the loudest level of the outputs that have added to the backlog.
  route fed_by_ = 0;
  level fed_up_to_ = level::fatal;
  destination* next_backlog_ = nullptr;
  std::uint64_t sent_ever_ = 0;
  stall_timer stall_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
