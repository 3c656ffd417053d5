// Both levels stay inside the process's priority class, so neither needs a privilege. New threads
// and processes start at normal priority whatever their creator has.

#include <algorithm>
#include <optional>
#include <string>

#include "api.h"

namespace frame_pacer::platform {
namespace {

PriorityResult Refusal(const char* call) {
  const DWORD error = GetLastError();
  return {false, std::string(call) + " failed with error " + std::to_string(error)};
}

class WindowsPriority final : public ThreadPriority {
 public:
  PriorityResult Set(Priority level) override {
    if (!original_ && level == Priority::kNormal) return {true, ""};
    const int original = original_ ? *original_ : GetThreadPriority(GetCurrentThread());
    if (original == THREAD_PRIORITY_ERROR_RETURN) return Refusal("GetThreadPriority");

    int wanted = original;
    if (level == Priority::kHigh) wanted = std::max<int>(original, THREAD_PRIORITY_HIGHEST);
    if (level == Priority::kRealtime) wanted = THREAD_PRIORITY_TIME_CRITICAL;
    if (!SetThreadPriority(GetCurrentThread(), wanted)) return Refusal("SetThreadPriority");
    original_ = original;
    if (level == Priority::kNormal) original_.reset();
    return {true, ""};
  }

 private:
  std::optional<int> original_;
};

}  // namespace

std::unique_ptr<ThreadPriority> MakeThreadPriority() { return std::make_unique<WindowsPriority>(); }

}  // namespace frame_pacer::platform
