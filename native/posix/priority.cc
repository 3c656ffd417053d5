// POSIX hands a thread's scheduling down to all that it starts. A fork handler undoes that for
// processes. For threads there is no hook, so "normal" is never above what the process had before
// any raise.

#include <pthread.h>
#include <sched.h>

#include <optional>
#include <utility>

#include "../restoring_priority.h"

namespace frame_pacer::platform {
namespace {

struct Parameters {
  int policy = SCHED_OTHER;
  sched_param values{};

  bool IsRealtime() const { return policy == SCHED_FIFO || policy == SCHED_RR; }
  std::pair<bool, int> Rank() const { return {IsRealtime(), values.sched_priority}; }
  bool Write() const { return pthread_setschedparam(pthread_self(), policy, &values) == 0; }
};

// What a child of this thread goes back to. Empty unless the thread is raised.
thread_local std::optional<Parameters> for_children;

constexpr const char* kRefused = "pthread_setschedparam was refused; it usually needs root";

PriorityResult Raise(const Parameters& original, const Parameters& wanted) {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    if (for_children) for_children->Write();
  });
  if (!wanted.Write()) return {false, kRefused};
  for_children = original;
  return {true, ""};
}

// A thread that came with a real-time policy is above both levels already.
struct Posix {
  using Scheduling = Parameters;

  static std::optional<Parameters> Read() {
    Parameters current;
    if (pthread_getschedparam(pthread_self(), &current.policy, &current.values) != 0) return {};
    static const Parameters before_any_raise = current;
    return Lower(current, before_any_raise);
  }

  static Parameters Lower(const Parameters& one, const Parameters& other) {
    return other.Rank() < one.Rank() ? other : one;
  }

  static PriorityResult SetHigh(const Parameters& original) {
    if (original.IsRealtime()) return Restore(original);
    Parameters wanted = original;
    wanted.values.sched_priority = sched_get_priority_max(original.policy);
    if (wanted.Rank() > original.Rank()) return Raise(original, wanted);
    return {false, "this system has no higher time-sharing priority"};
  }

  static PriorityResult SetRealtime(const Parameters& original) {
    if (original.IsRealtime()) return Restore(original);
    Parameters wanted;
    wanted.policy = SCHED_FIFO;
    wanted.values.sched_priority = sched_get_priority_min(SCHED_FIFO);
    return Raise(original, wanted);
  }

  static PriorityResult Restore(const Parameters& original) {
    if (!original.Write()) return {false, kRefused};
    for_children.reset();
    return {true, ""};
  }
};

}  // namespace

std::unique_ptr<ThreadPriority> MakeThreadPriority() {
  return std::make_unique<RestoringPriority<Posix>>();
}

// POSIX promises no raise without a privilege.
void RaiseOwnThread() {}

}  // namespace frame_pacer::platform
