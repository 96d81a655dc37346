#include "base/workers.h"

#include <algorithm>
#include <exception>
#include <future>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

namespace fogs {
namespace {

constexpr double kWorkPerThread = 2e6;
constexpr std::chrono::milliseconds kPollInterval(20);

struct Stopped : std::exception {};

}  // namespace

Workers::Workers(int threads, std::function<void()> poll)
    : threads_(threads), poll_(std::move(poll)) {}

Index Workers::threads_for(double work) const {
  if (parallel_) return 1;
  return static_cast<Index>(std::clamp(work / kWorkPerThread, 1.0, static_cast<double>(threads_)));
}

void Workers::check() {
  if (stopped_) throw Stopped();
  if (!poll_ || std::this_thread::get_id() != owner_) return;
  const Clock::time_point now = Clock::now();
  if (now - polled_ < kPollInterval) return;
  polled_ = now;
  poll_();
}

void Workers::for_each(Index count, double work, const std::function<void(Index)>& task) {
  std::atomic<Index> next{0};
  const auto take_tasks = [&] {
    for (Index i = next++; i < count; i = next++) {
      check();
      task(i);
    }
  };
  const Index threads = std::min(count, threads_for(work));
  if (threads <= 1) return take_tasks();

  std::mutex mutex;
  std::exception_ptr first_error;
  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex);
      if (!first_error) first_error = std::current_exception();
      stopped_ = true;
    }
  };
  std::vector<std::future<void>> others;
  others.reserve(threads);
  parallel_ = true;
  guarded([&] {
    while (static_cast<Index>(others.size()) + 1 < threads) {
      try {
        others.push_back(std::async(std::launch::async, [&] { guarded(take_tasks); }));
      } catch (const std::system_error&) {
        break;  // The system has no more threads to give, so those that did start take all tasks.
      }
    }
    // A new thread is often queued behind this one, and would wait for all its work.
    std::this_thread::yield();
    take_tasks();
    for (const auto& other : others) {
      while (other.wait_for(kPollInterval) != std::future_status::ready) check();
    }
  });
  others.clear();  // Joins.
  parallel_ = false;
  stopped_ = false;
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace fogs
