// What syslog and the journal share: a daemon's socket, which takes one message at a time.
#pragma once

#include <string>
#include <string_view>

#include "../platform/log_socket.hpp"
#include "../platform/module.hpp"
#include "../platform/thread.hpp"
#include "destination.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A destination whose lines are the messages that render_alone() makes. It needs the delivery lock.
class daemon_socket : public destination {
 public:
  using destination::join;

  std::string connection_error() const {
    if (error_ == 0) return {};
    return concat({"cannot connect to ", path_, ": ", error_text(error_)});
  }

  int descriptor() const noexcept final { return socket_.descriptor(); }

  std::size_t write(const resolved_record& record, encoder& format) final {
    const std::size_t start = begin_record(record, format);
    render_alone(record, format);
    const std::size_t size = lines().size() - start;
    end_record();
    flush();
    return size;
  }

 protected:
  explicit daemon_socket(std::string_view path)
      : destination(path), path_(path), error_(socket_.connect(path_)) {
    reserve_batch();
  }

  // Of the first of `messages`, with whatever marks its end.
  virtual std::size_t size_of_first(std::string_view messages) const noexcept = 0;
  virtual write_result transmit(log_socket&, std::string_view message) noexcept = 0;

  static int priority_of(level severity) noexcept {
    if (severity >= level::info) return severity == level::info ? 6 : 7;
    return static_cast<int>(severity) + 6;  // from LOG_CRIT to LOG_WARNING
  }

 private:
  write_result send(std::string_view messages) final {
    for (std::size_t sent = 0; sent < messages.size();) {
      const std::string_view next = messages.substr(sent, size_of_first(messages.substr(sent)));
      write_result result = transmit(socket_, next);
      if (result.error != 0 && result.error != EAGAIN) {  // it may have been restarted
        const int error = socket_.connect(path_);
        result = error == 0 ? transmit(socket_, next) : write_result{0, error};
      }
      if (result.error != 0) return {sent + result.written, result.error};
      sent += next.size();
    }
    return {messages.size(), 0};
  }

  std::string path_;
  log_socket socket_;
  int error_;
};

// The output that writes to one kind of daemon_socket.
template <class Daemon>
class daemon_output final : public output {
 public:
  template <class Settings>
  daemon_output(const Settings& settings, std::string_view format)
      : format_(format), daemon_(settings) {}

  std::string error() const { return daemon_.error(); }

  void join(backlogs& list) noexcept override { daemon_.join(list); }
  void write(const routed_record& record) override { daemon_.write(record, format_); }
  void expect_notice() noexcept override { daemon_.expect_notice(); }
  void finish() override { daemon_.close(format_); }
  void after_fork() noexcept override { daemon_.after_fork(); }

  void begin_crash() noexcept override {
    format_.freeze_zone();
    daemon_.begin_crash();
  }

 private:
  encoder format_;
  Daemon daemon_;
};

template <class Daemon, class Settings>
SOTTO_DETAIL_LOCAL output* make_daemon_output(const Settings& settings, std::string_view format,
                                              std::string& error) {
  const host_guard guard;
  // The sink has none of the caller's code, so nothing tells a plugin to remove it.
  static constexpr char in_this_module = 0;
  keep_loaded(&in_this_module);
  auto* const made = new daemon_output<Daemon>(settings, format);
  error = made->error();
  return made;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
