#include "base/relay.h"

#include <chrono>

namespace fogs {

// Most waits are shorter than waking from sleep. A longer one means that the other thread has no
// processor, so this one gives up its own.
void Relay::wait(Index station, Index task) {
  using namespace std::chrono_literals;
  const auto is_turn = [&] { return turns_[station] == task; };
  const auto patience = std::chrono::steady_clock::now() + 50us;
  while (std::chrono::steady_clock::now() < patience) {
    if (is_turn()) return;
  }
  ++sleepers_;
  const auto sleep = [&] {
    std::unique_lock<std::mutex> lock(mutex_);
    return passed_.wait_for(lock, 20ms, is_turn);
  };
  while (!sleep()) workers_.check();
  --sleepers_;
}

void Relay::wake() {
  const std::lock_guard<std::mutex> lock(mutex_);
  passed_.notify_all();
}

}  // namespace fogs
