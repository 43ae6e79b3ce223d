// Traces the calls of an RPC client by wrapping it in a decorator. Run it with
//
//   SOTTO_LOG=@rpc=debug ./rpc
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <sotto/call_trace.hpp>
#include <sotto/log.hpp>
#include <thread>

#include "store.hpp"

namespace {

class traced_store final : public rpc::store {
 public:
  explicit traced_store(rpc::store& inner) : inner_(inner) {}

  rpc::blob* open(std::string_view name) override {
    SOTTO_CALL_TRACE(call, IN("rpc", DEBUG), "open", name);
    return call.run([&] {
      rpc::blob* handle = inner_.open(name);
      sotto::name_handle(handle, name);
      return handle;
    });
  }

  std::uint64_t append(rpc::blob* handle, std::span<const std::byte> data) override {
    SOTTO_CALL_TRACE(call, IN("rpc", DEBUG), "append", handle, data);
    return call.run([&] { return inner_.append(handle, data); });
  }

  void close(rpc::blob* handle) override {
    SOTTO_CALL_TRACE(call, IN("rpc", DEBUG), "close", handle);
    call.run([&] { inner_.close(handle); });
    sotto::name_handle(handle, "");
  }

 private:
  rpc::store& inner_;
};

void use(rpc::store& store) {
  const std::array<std::byte, 4096> data{};
  rpc::blob* weights = store.open("weights");
  store.append(weights, data);
  store.close(weights);
  try {
    store.append(weights, data);
  } catch (const std::runtime_error& error) {
    SOTTO_INFO("a closed blob is refused: {}", error.what());
  }
}

}  // namespace

int main() {
  std::array<int, 2> ends{};
  SOTTO_PCHECK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) == 0);
  std::thread server(rpc::serve, ends[1]);

  rpc::client client(ends[0]);
  traced_store traced(client);
  use(traced);

  close(ends[0]);
  server.join();
}
