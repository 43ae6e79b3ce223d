// Talks to one live process through its control socket. output/control_protocol.hpp has the bytes.
#pragma once

#include <cstdint>
#include <sotto/detail/base/concat.hpp>
#include <sotto/detail/output/control_protocol.hpp>
#include <sotto/detail/platform/control_socket.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sotto_tool {

namespace control = sotto::detail::control;

// Its text says what is wrong, and what to do.
struct control_error : std::runtime_error {
  using runtime_error::runtime_error;
};

[[noreturn]] inline void fail(sotto::detail::text_pieces message) {
  throw control_error(sotto::detail::concat(message));
}

// A process that listens on a control socket.
struct live_process {
  std::string program;
  std::uint32_t own_id = 0;  // as the process sees it, which in a container is not as others do
  std::string socket;
  std::uint32_t id = 0;  // as this command sees it; 0 for a process of another container
  // It is in another user namespace, where it cannot tell this one's root from a stranger.
  bool has_own_users = false;

  std::string name() const;  // "shop (4711)"

  // Returns 0 or an errno value.
  int connect(sotto::detail::control_socket& end) const;
};

// A file that has run a statement in a process.
struct source_file {
  std::string name;
  std::string channel;
  sotto::level floor;

  bool operator<(const source_file& other) const noexcept;
};

std::string encode_request(control::verb action, std::string_view spec, std::uint64_t milliseconds);

// Sends one request, and reads the frames that come back. It does not wait for them, so one thread
// can serve many connections. Any call may throw control_error.
class connection {
 public:
  // Its content lasts until the next call.
  struct message {
    control::frame kind{};
    std::string_view content;
  };

  // `request` must outlive the connection.
  connection(live_process peer, std::string_view request);

  const live_process& peer() const noexcept { return peer_; }
  int descriptor() const noexcept { return socket_.descriptor(); }
  // Whether the process has carried the request out.
  bool is_answered() const noexcept { return is_answered_; }
  // The process lists these before its answer, if the request had a spec.
  std::vector<source_file> take_files() noexcept { return std::move(files_); }

  // Takes in what has arrived. Returns false if the process has hung up since its answer.
  bool receive();
  // Gives the answer, and then the frames after it. False if no whole one has been received.
  bool next(message& out);
  // Throws if the answer is overdue. Call it when there is nothing to receive.
  void check_patience() const;

 private:
  bool read_greeting();
  void send_request();
  bool next_frame(message& out);

  live_process peer_;
  std::string_view request_;
  sotto::detail::control_socket socket_;
  sotto::detail::buffer inbox_;
  std::size_t taken_ = 0;
  std::int64_t last_heard_ = sotto::detail::steady_time();
  bool is_greeted_ = false;
  bool is_answered_ = false;
  std::vector<source_file> files_;
};

}  // namespace sotto_tool
