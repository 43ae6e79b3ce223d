// Finding a live process, and talking to it through its control socket.
#pragma once

#include <cstdint>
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

struct live_process {
  std::string program;
  std::uint32_t id = 0;
  std::string socket;

  std::string name() const;  // "shop (4711)"
};

// Those that listen in the folder, or only the one with that id.
std::vector<live_process> live_processes(const std::string& folder, std::uint32_t id = 0);

// By its id, or by a program's name that no other has. Throws control_error.
live_process find_process(std::string_view id_or_name);

std::string encode_request(control::verb action, std::string_view spec, std::uint64_t milliseconds);

// Any call may throw control_error.
class connection {
 public:
  // Its content lasts until the next call.
  struct message {
    control::frame kind{};
    std::string_view content;
  };

  struct source_file {
    std::string name;
    std::string channel;
    sotto::level floor;
  };

  // Returns once the process has carried the request out.
  connection(live_process peer, control::verb action, std::string_view spec = {},
             std::uint64_t milliseconds = 0);

  const live_process& peer() const noexcept { return peer_; }
  const std::string& answer() const noexcept { return answer_; }
  // Those that have run a statement, if the request had a spec.
  const std::vector<source_file>& files() const noexcept { return files_; }

  // False if no whole message has been received.
  bool next(message& out);
  // Waits for more bytes, for ever with -1. False once the process has hung up.
  bool receive(int timeout_ms);

 private:
  void await_more();
  void read_greeting();
  void send(std::string_view bytes);

  live_process peer_;
  sotto::detail::control_socket socket_;
  sotto::detail::buffer inbox_;
  std::size_t taken_ = 0;
  std::string answer_;
  std::vector<source_file> files_;
};

}  // namespace sotto_tool
