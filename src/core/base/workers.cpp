#include "base/workers.h"

#include <algorithm>
#include <exception>
#include <future>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

#ifdef __GLIBC__
#include <pthread.h>
#include <sched.h>
#endif

namespace fogs {
namespace {

// The multiplications that take about as long as starting and joining a thread.
constexpr double kWorkPerThread = 2e6;
constexpr std::chrono::milliseconds kPollInterval(20);

struct Stopped : std::exception {};

// Linux often queues a new thread behind its parent, and takes milliseconds to move it to an idle
// processor. Barring it from this one for an instant moves it at once.
void move_away([[maybe_unused]] std::thread& thread) {
#ifdef __GLIBC__
  cpu_set_t allowed;
  const int here = sched_getcpu();
  if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(here, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
#endif
}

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
  std::vector<std::thread> others;
  std::vector<std::future<void>> ends;
  others.reserve(threads);
  ends.reserve(threads);
  parallel_ = true;
  guarded([&] {
    while (static_cast<Index>(others.size()) + 1 < threads) {
      std::packaged_task<void()> share([&] { guarded(take_tasks); });
      std::future<void> end = share.get_future();
      try {
        move_away(others.emplace_back(std::move(share)));
      } catch (const std::system_error&) {
        break;  // The system has no more threads to give, so those that did start take all tasks.
      }
      ends.push_back(std::move(end));
    }
    take_tasks();
    for (const auto& end : ends) {
      while (end.wait_for(kPollInterval) != std::future_status::ready) check();
    }
  });
  for (std::thread& other : others) other.join();
  parallel_ = false;
  stopped_ = false;
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace fogs
