#include "connection.hpp"

#include <algorithm>
#include <sotto/detail/output/warning.hpp>
#include <sotto/version.hpp>
#include <tuple>

#include "help.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr int patience_ms = 10'000;

}  // namespace

std::string live_process::name() const {
  return concat({program, " (", id != 0 ? id : own_id, id != 0 ? ")" : " in another container)"});
}

int live_process::connect(control_socket& end) const {
#ifdef O_PATH
  // Root comes as the socket's owner to a process that would not know it. Going by a descriptor
  // lets it pass folders that are closed to that user, and shortens a path that is too long.
  const bool comes_as_owner = has_own_users && ::geteuid() == 0;
  if (comes_as_owner || socket.size() >= sizeof sockaddr_un::sun_path) {
    const file place(::open(socket.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    struct stat status {};
    if (!place || ::fstat(place.descriptor(), &status) != 0) return errno;
    const std::string short_path = concat({"/proc/self/fd/", place.descriptor()});
    if (comes_as_owner && ::seteuid(status.st_uid) != 0) return errno;
    const int error = end.connect(short_path);
    if (comes_as_owner && ::seteuid(0) != 0) throw std::runtime_error("cannot become root again");
    return error;
  }
#endif
  return end.connect(socket);
}

bool source_file::operator<(const source_file& other) const noexcept {
  return std::tie(name, channel, floor) < std::tie(other.name, other.channel, other.floor);
}

std::string encode_request(control::verb action, std::string_view spec,
                           std::uint64_t milliseconds) {
  std::string bytes(control::protocol);
  bytes.resize(control::request_header_size);
  store(store(store(&bytes[control::protocol.size()], action), milliseconds),
        static_cast<std::uint32_t>(spec.size()));
  return bytes.append(spec);
}

connection::connection(live_process peer, std::string_view request)
    : peer_(std::move(peer)), request_(request) {
  if (const int error = peer_.connect(socket_))
    fail({"cannot connect to ", peer_.name(), " at ", peer_.socket, ": ", error_text(error)});
  if (socket_.peer_process().value_or(peer_.id) != peer_.id)
    fail({peer_.name(), " has gone, and another process listens at ", peer_.socket});
}

bool connection::receive() {
  constexpr std::size_t chunk_size = std::size_t{256} << 10;
  inbox_.erase(0, std::exchange(taken_, 0));
  char* const at = inbox_.reserve(chunk_size);
  const int count = socket_.receive(at, chunk_size);
  if (count < 0 && !is_answered_) fail({peer_.name(), " hung up before it answered"});
  if (count > 0) inbox_.commit(at + count);
  last_heard_ = steady_time();
  return count >= 0;
}

bool connection::next(message& out) {
  if (!is_greeted_ && !read_greeting()) return false;
  while (next_frame(out)) {
    if (out.kind == control::frame::refusal) fail({peer_.name(), " refuses: ", out.content});
    is_answered_ = is_answered_ || out.kind == control::frame::answer;
    if (is_answered_) return true;
    if (out.kind != control::frame::file || out.content.size() < 2) continue;
    const std::string_view names = out.content.substr(1);
    const std::size_t zero = names.rfind('\0');
    files_.push_back({std::string(names.substr(0, zero)), std::string(names.substr(zero + 1)),
                      to_level(load<std::int8_t>(out.content.data()))});
  }
  return false;
}

void connection::check_patience() const {
  if (is_answered_ || steady_time() < last_heard_ + patience_ms * ns_per_ms) return;
  fail({peer_.name(), " has not answered for ", patience_ms / 1000,
        " s: it is stopped, or every thread of it that has logged has ended"});
}

bool connection::next_frame(message& out) {
  const std::string_view bytes = inbox_.view(taken_);
  if (bytes.size() < control::frame_header_size) return false;
  const auto size = load<std::uint32_t>(bytes.data() + 1);
  if (size > std::uint32_t{256} << 20) fail({peer_.name(), " does not speak sotto's protocol"});
  if (bytes.size() - control::frame_header_size < size) return false;
  out = {load<control::frame>(bytes.data()), bytes.substr(control::frame_header_size, size)};
  taken_ += control::frame_header_size + size;
  return true;
}

// The request follows the greeting, so that a stopped process finds no old one when it goes on.
bool connection::read_greeting() {
  constexpr std::size_t size_limit = 256;
  const std::size_t end = inbox_.view().find('\n');
  if (end == std::string_view::npos && inbox_.size() < size_limit) return false;
  const std::string_view line = inbox_.view().substr(0, std::min(end, size_limit));
  const auto version = parse_number(line.substr(line.find(' ') + 1), INT32_MAX).value_or(0);
  if (!line.starts_with("sotto/") || version == 0 || end == std::string_view::npos)
    fail({peer_.name(), " does not speak sotto's protocol"});
  const std::string difference = concat({peer_.name(), " has sotto ", version_text(version),
                                         ", and this command is ", version_text(SOTTO_VERSION)});
  if (!line.starts_with(control::protocol))
    fail({difference, ", whose protocol differs; use the command of that version"});
  static std::uint64_t last_named = 0;  // one warning does for all the workers of a program
  if (version != SOTTO_VERSION && std::exchange(last_named, version) != version) warn(difference);
  taken_ = end + 1;
  is_greeted_ = true;
  send_request();
  return true;
}

// A process that has hung up may have left its reason, so an error is left for the reader to find.
void connection::send_request() {
  for (std::string_view rest = request_;
       !rest.empty() && wait_until_writable(socket_.descriptor(), patience_ms);) {
    const write_result result = socket_.send(rest);
    if (result.error != 0) return;
    rest.remove_prefix(result.written);
  }
}

}  // namespace sotto_tool
