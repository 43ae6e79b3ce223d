// systemd's journal, through its native protocol: https://systemd.io/JOURNAL_NATIVE_PROTOCOL/
#pragma once

#include <string>
#include <string_view>

#include "../port/sink_makers.hpp"

SOTTO_DETAIL_IGNORE_FALSE_WARNINGS
#include "../platform/process.hpp"
#include "daemon.hpp"
SOTTO_DETAIL_RESTORE_WARNINGS

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Each message is an entry, after its size, which is not sent.
class journal_daemon final : public daemon_socket {
 public:
  explicit journal_daemon(std::string_view path)
      : daemon_socket(path.empty() ? "/run/systemd/journal/socket" : path) {}

  std::string error() const { return connection_error(); }

 private:
  static constexpr std::size_t name_limit = 64;
  static constexpr std::size_t field_limit = 1000;        // journald drops an entry with over 1024
  static constexpr std::size_t entry_limit = 32'000'000;  // or with over 32 MiB, except from root

  void render_alone(const resolved_record& record, encoder& format) override {
    append_in_parts(lines(), record, entry_limit,
                    [&](const resolved_record& part) { append_entry(part, format); });
  }

  void append_entry(const resolved_record& record, encoder& format) {
    const prepared_site& origin = record.origin;
    const std::size_t start = lines().size();
    lines().commit(store(lines().reserve(sizeof start), start));
    add("MESSAGE", [&] {
      format.render(lines(), record);
      lines().truncate(lines().size() - 1);
    });
    add_number("PRIORITY", priority_of(origin.severity));
    add_text("SYSLOG_IDENTIFIER", program_name());
    add_text("CODE_FILE", origin.file);
    add_number("CODE_LINE", origin.line);
    add_text("CODE_FUNC", origin.function);
    add_number("TID", record.thread.id);
    add_number("SOTTO_TIME", record.time / 1000);
    add_text("SOTTO_CHANNEL", origin.channel);
    if (origin.severity > level::info)
      add_number("SOTTO_VERBOSITY", static_cast<int>(origin.severity));
    add(
        "SOTTO_CONTEXT", [&] { append_contexts(lines(), record.items); }, false);

    std::size_t count = 0;
    for (const auto& field : distinct_fields(record.items)) {
      if (++count <= field_limit)
        add(name_for(field.key.text()), [&] { append_argument(lines(), field.value); });
    }
    if (count > field_limit)
      add_number("SOTTO_FIELDS_LEFT_OUT", static_cast<std::int64_t>(count - field_limit));
    store(lines().data() + start, lines().size() - start);
  }

  std::size_t size_of_first(std::string_view messages) const noexcept override {
    return load<std::size_t>(messages.data());
  }

  write_result transmit(log_socket& socket, std::string_view message) noexcept override {
    if (socket.is_stream()) return {0, EPROTOTYPE};
    message.remove_prefix(sizeof(std::size_t));
    const int error = socket.send(message).error;
    return {0, error == EMSGSIZE || error == ENOBUFS ? socket.send_as_file(message) : error};
  }

  // In the form that states the value's size, so no value can pass for another field.
  template <class Write>
  void add(std::string_view name, Write write_value, bool even_if_empty = true) {
    const std::size_t before = lines().size();
    append_text(lines(), name);
    append_text(lines(), "\n12345678");
    const std::size_t start = lines().size();
    write_value();
    const std::uint64_t size = lines().size() - start;
    for (std::size_t i = 0; i < 8; ++i)
      lines().data()[start - 8 + i] = static_cast<char>(size >> 8 * i);  // little-endian
    if (size != 0) return lines().append('\n');
    lines().truncate(before + (even_if_empty ? name.size() : 0));
    if (even_if_empty) append_text(lines(), "=\n");
  }

  void add_text(std::string_view name, std::string_view text) {
    add(
        name, [&] { append_text(lines(), text); }, false);
  }
  void add_number(std::string_view name, std::int64_t number) {
    add(name, [&] { append_number(lines(), number); });
  }

  // Whether the journal, or this output, gives the name a meaning that a field must not forge.
  static bool is_reserved(std::string_view name) noexcept {
    for (const char* own : {"MESSAGE", "PRIORITY", "TID", "UNIT", "USER_UNIT", "INVOCATION_ID",
                            "USER_INVOCATION_ID"}) {
      if (name == own) return true;
    }
    for (const char* start :
         {"CODE_", "SYSLOG_", "OBJECT_PID", "OBJECT_SYSTEMD_", "COREDUMP_", "SOTTO_", "FIELD_"}) {
      if (name.starts_with(start)) return true;
    }
    return name.empty() || name[0] < 'A' || name[0] > 'Z';
  }

  // The journal takes capitals, digits and '_'. Valid until the next call.
  std::string_view name_for(std::string_view key) noexcept {
    constexpr std::string_view prefix = "FIELD_";
    char* const name = name_ + prefix.copy(name_, prefix.size());
    const std::size_t size = (std::min)(key.size(), name_limit);
    for (std::size_t i = 0; i < size; ++i) {
      const char c = to_lower(key[i]);
      name[i] = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : is_digit(c) ? c : '_';
    }
    if (!is_reserved({name, size})) return {name, size};
    return {name_, (std::min)(prefix.size() + size, name_limit)};
  }

  char name_[2 * name_limit]{};
};

SOTTO_DETAIL_BACK_END_BODY output* make_journald_output(std::string_view socket,
                                                        std::string_view format,
                                                        std::string& error) {
  return make_daemon_output<journal_daemon>(
      socket, same_word(format_name(format), "text") ? "{message}" : format, error);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
