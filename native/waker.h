#pragma once

#include <napi.h>

#include <memory>

#include "platform.h"

namespace frame_pacer {

// Calls a JavaScript function from one environment's event loop, at or after a deadline.
//
// A waker belongs to its environment, whose cleanup hook ends it; others hold it only weakly.
// It starts with no deadline and does not keep the loop alive.
class Waker {
 public:
  virtual ~Waker() = default;
  // Replaces the last deadline. kNever cancels it.
  virtual void WakeAt(Nanos deadline) = 0;
  virtual void KeepAlive(bool on) = 0;
  virtual void SetPriority(Priority /*level*/) {}
};

// A timer that the event loop watches itself. The name is empty where the OS has none.
const char* LoopWakerName();

// Each is empty if that waker cannot be had.
std::weak_ptr<Waker> OpenLoopWaker(Napi::Function listener);
std::weak_ptr<Waker> OpenThreadWaker(Napi::Function listener);

}  // namespace frame_pacer
