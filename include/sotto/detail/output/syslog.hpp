// The system log. It writes to the daemon's socket itself, since openlog() is the host's to call.
#pragma once

#include <string>
#include <string_view>

#include "../../targets.hpp"
#include "../platform/process.hpp"
#include "daemon.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A zero byte ends each message.
class syslog_daemon final : public daemon_socket {
 public:
  explicit syslog_daemon(const syslog_sink& settings)
      : daemon_socket(settings.socket.empty() ? system_log_socket : settings.socket),
        name_(settings.name.empty() ? program_name() : settings.name),
        facility_(settings.facility) {}

  std::string error() const {
    if ((facility_ & ~facility_bits) != 0) {
      return "the facility must be a constant of <syslog.h>, such as LOG_DAEMON";
    }
    return connection_error();
  }

 private:
  // What daemons take by default. A longer record goes as several messages.
  static constexpr std::size_t message_limit = 8000;
  static constexpr int facility_bits = 0xf8;  // the lower three hold the severity

  void render_alone(const resolved_record& record, encoder& format) override {
    text_.truncate(0);
    format.render(text_, record);
    std::string_view rest = text_.view().substr(0, text_.size() - 1);
    do {
      const std::string_view part = cut_to(rest, message_limit);
      append_message(record, part);
      rest.remove_prefix(part.size());
    } while (!rest.empty());
    if (!crashing()) text_.clear();
    text_.reserve(message_limit);  // for a crash report, when the heap may be broken
  }

  // "<priority>name[pid]: text". The daemon adds the time.
  void append_message(const resolved_record& record, std::string_view text) {
    buffer& out = lines();
    out.append('<');
    append_number(out, std::int64_t{facility_ | priority_of(record.origin.severity)});
    out.append('>');
    append_escaped<escaping::one_line>(out, name_);
    out.append('[');
    append_number(out, std::int64_t{record.thread.process});
    append_text(out, "]: ");
    append_text(out, text);
    out.append('\0');
  }

  std::size_t size_of_first(std::string_view messages) const noexcept override {
    return messages.find('\0') + 1;
  }

  write_result transmit(log_socket& socket, std::string_view message) noexcept override {
    if (!socket.is_stream()) message.remove_suffix(1);
    return socket.send(message);
  }

  std::string name_;
  int facility_;
  buffer text_{2 * message_limit};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
