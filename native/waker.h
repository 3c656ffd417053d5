#pragma once

#include <napi.h>

#include <memory>

#include "platform.h"

namespace frame_pacer {

// Calls a JavaScript function from one environment's event loop, at or after a deadline.
//
// A waker owns itself until it is closed or its environment ends; others hold it only weakly.
// It starts with no deadline and does not keep the loop alive.
class Waker {
 public:
  virtual ~Waker() = default;
  // Replaces the last deadline. kNever cancels it.
  virtual void WakeAt(Nanos deadline) = 0;
  // The same, but where it can, it first wakes the loop at `decoy` and calls nothing.
  virtual void WakeAfterDecoy(Nanos deadline, Nanos /*decoy*/) { WakeAt(deadline); }
  virtual void KeepAlive(bool on) = 0;
  virtual void SetPriority(Priority /*level*/) {}
  // Gives back what it took from the OS, and lets go of the function.
  virtual void Close() = 0;
};

// A timer that the event loop watches itself. The name is empty where the OS has none.
const char* LoopWakerName();

// Each is empty if that waker cannot be had.
std::weak_ptr<Waker> OpenLoopWaker(Napi::Function listener);
std::weak_ptr<Waker> OpenThreadWaker(Napi::Function listener);

}  // namespace frame_pacer
