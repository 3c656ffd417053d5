#pragma once

#include <optional>

#include "api.h"

namespace frame_pacer::platform {

// Windows 11 ignores a process's request for a fine tick while its windows are hidden, unless it
// opts out.
//
// The opt-out is one bit in a pair of masks that hold the host's other choices too, such as
// efficiency mode, and that can only be written whole. Before Windows 11 22H2 they can be written
// but not read, so there nothing is changed.
class TickOptOut {
 public:
  // Does nothing if the process has opted out already, whoever did that.
  void Begin() {
    auto masks = Read();
    if (!masks || IsOptedOut(*masks)) return;
    before_ = masks;
    masks->ControlMask |= kIgnoreTick;
    masks->StateMask &= ~kIgnoreTick;
    Write(*masks);
  }

  // Undoes what Begin did, unless somebody has made another choice since.
  void End() {
    if (!before_) return;
    if (auto masks = Read(); masks && IsOptedOut(*masks)) {
      masks->ControlMask =
          (masks->ControlMask & ~kIgnoreTick) | (before_->ControlMask & kIgnoreTick);
      masks->StateMask |= before_->StateMask & kIgnoreTick;
      Write(*masks);
    }
    before_.reset();
  }

 private:
  using Masks = PROCESS_POWER_THROTTLING_STATE;
  // PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION, which older SDKs lack.
  static constexpr ULONG kIgnoreTick = 0x4;

  // A bit in ControlMask takes the choice away from Windows, and that bit in StateMask makes it.
  static bool IsOptedOut(const Masks& masks) {
    return (masks.ControlMask & ~masks.StateMask & kIgnoreTick) != 0;
  }

  std::optional<Masks> Read() const {
    Masks masks{PROCESS_POWER_THROTTLING_CURRENT_VERSION, 0, 0};
    if (!get_ || !get_(GetCurrentProcess(), ProcessPowerThrottling, &masks, sizeof masks))
      return {};
    return masks;
  }

  void Write(Masks masks) const {
    if (set_) set_(GetCurrentProcess(), ProcessPowerThrottling, &masks, sizeof masks);
  }

  using Access = BOOL WINAPI(HANDLE, PROCESS_INFORMATION_CLASS, void*, DWORD);
  Access* const get_ = FindInKernel<Access>("GetProcessInformation");
  Access* const set_ = FindInKernel<Access>("SetProcessInformation");
  std::optional<Masks> before_;  // Empty unless the opt-out is ours.
};

}  // namespace frame_pacer::platform
