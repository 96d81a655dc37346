// A parallel loop over successive stretches of time. The tasks overlap, but pass each numbered
// station one at a time and in order. So a recursion or a sum can run through all of them, and its
// result does not depend on the number of threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "base/workers.h"

namespace fogs {

class Relay {
 public:
  Relay(Index stations, Workers& workers) : turns_(stations), workers_(workers) {}

  // Each thread calls make_task() once, for a function with its own scratch space, and then calls
  // that with some of 0, ..., count - 1. Every task must pass the same stations. Call it once.
  template <class MakeTask>
  void run(Index count, double work, const MakeTask& make_task) {
    std::atomic<Index> next{0};
    workers_.for_each(std::min(count, workers_.threads_for(work)), work, [&](Index) {
      auto task = make_task();
      for (Index number = next++; number < count; number = next++) task(number);
    });
  }

  // Waits until the task before has passed the station, then acts.
  template <class Action>
  void pass(Index station, Index task, const Action& action) {
    workers_.check();
    if (turns_[station] != task) wait(station, task);
    action();
    turns_[station] = task + 1;
    if (sleepers_ > 0) wake();
  }

 private:
  void wait(Index station, Index task);
  void wake();

  std::vector<std::atomic<Index>> turns_;
  Workers& workers_;
  std::atomic<int> sleepers_{0};
  std::mutex mutex_;
  std::condition_variable passed_;
};

}  // namespace fogs
