// Threads that live for one loop, so that a forked child has none to inherit.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

#include "base/simd.h"

namespace fogs {

class Workers {
 public:
  // `poll` throws to interrupt the work. Only the constructing thread calls it.
  explicit Workers(int threads = 1, std::function<void()> poll = {});

  // How many threads are worth starting for `work` multiplications. Inside a parallel loop, one.
  Index threads_for(double work) const;

  // Runs task(0), ..., task(count - 1). All threads have ended when it returns or throws.
  void for_each(Index count, double work, const std::function<void(Index)>& task);

  // Long tasks call this often. It throws once the work is interrupted or another task has failed.
  void check();

 private:
  using Clock = std::chrono::steady_clock;
  Index threads_;
  std::function<void()> poll_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point polled_ = Clock::now();
  std::atomic<bool> parallel_{false};
  std::atomic<bool> stopped_{false};
};

}  // namespace fogs
