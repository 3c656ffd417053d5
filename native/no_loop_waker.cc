// For systems whose event loop cannot watch a precise timer. They use the thread waker.

#include "waker.h"

namespace frame_pacer {

const char* LoopWakerName() { return ""; }

std::weak_ptr<Waker> OpenLoopWaker(Napi::Function /*listener*/) { return {}; }

}  // namespace frame_pacer
