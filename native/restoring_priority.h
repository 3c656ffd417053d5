// Remembers a thread's scheduling while it is raised, so that kNormal can put it back.
//
// Several copies of the addon can raise one thread, and they share no memory. The second copy finds
// the thread already raised, and would put that back after the first copy had undone it. So a copy
// restores the lowest scheduling that it has seen: in whatever order the copies let go, the thread
// ends as the first of them found it.

#pragma once

#include <optional>

#include "platform.h"

namespace frame_pacer::platform {

// `Os` supplies a type, Scheduling, and these static functions, which act on the calling thread:
//
//   std::optional<Scheduling> Read();
//   Scheduling Lower(Scheduling, Scheduling);       // The less favoured of the two.
//   PriorityResult SetHigh(Scheduling original);    // Never below `original`.
//   PriorityResult SetRealtime(Scheduling original);
//   PriorityResult Restore(Scheduling original);
template <typename Os>
class RestoringPriority final : public ThreadPriority {
 public:
  PriorityResult Set(Priority level) override {
    if (!original_ && level == Priority::kNormal) return {true, ""};
    const auto current = Os::Read();
    if (!current) return {false, "the system or a sandbox does not tell the thread's priority"};
    const Scheduling original = original_ ? Os::Lower(*original_, *current) : *current;

    PriorityResult result = Apply(level, original);
    if (!result.applied) return result;
    original_ = original;
    if (level == Priority::kNormal) original_.reset();
    return result;
  }

 private:
  using Scheduling = typename Os::Scheduling;

  static PriorityResult Apply(Priority level, const Scheduling& original) {
    if (level == Priority::kRealtime) return Os::SetRealtime(original);
    if (level == Priority::kHigh) return Os::SetHigh(original);
    return Os::Restore(original);
  }

  std::optional<Scheduling> original_;  // Empty unless this object has raised the thread.
};

}  // namespace frame_pacer::platform
