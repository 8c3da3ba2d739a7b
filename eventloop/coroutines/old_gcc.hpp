// A way round a bug of g++ 11 and 12. Nobody needs to read this file.
//
// A frame should begin with two function pointers, to resume it and to destroy it, and a handle is
// the address of those. But if a coroutine has no local at its top level and awaits in a condition,
//
//   Task<> serve(Connection& client) { while (co_await client.has_more()) { ... } }
//
// these compilers put the condition's variable before them. The two functions then get the wrong
// address, and the program dies of SIGILL. So for such a frame we make a handle to two of our own.
#pragma once

#include <coroutine>
#include <cstddef>
#include <memory>

namespace eventloop::detail {

class FrameRepair {
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
 public:
  static void* operator new(std::size_t size) { return newest_frame = ::operator new(size); }
  static void operator delete(void* frame) { ::operator delete(frame); }

 protected:
  std::coroutine_handle<> repaired(std::coroutine_handle<> handle) {
    if (handle.address() == newest_frame) return handle;
    auto* const theirs = static_cast<Functions*>(handle.address());
    detour_ = std::make_unique<Detour>(Detour{{resume, destroy}, theirs, newest_frame});
    return std::coroutine_handle<>::from_address(detour_.get());
  }

 private:
  struct Functions {
    void (*resume)(void*);  // Null once the coroutine is done.
    void (*destroy)(void*);
  };

  struct Detour {
    Functions ours;
    Functions* theirs;
    void* frame;
  };

  static void resume(void* address) {
    Detour& detour = *static_cast<Detour*>(address);
    detour.theirs->resume(detour.frame);
    if (detour.theirs->resume == nullptr) detour.ours.resume = nullptr;
  }

  static void destroy(void* address) {
    const Detour& detour = *static_cast<Detour*>(address);
    detour.theirs->destroy(detour.frame);
  }

  static inline thread_local void* newest_frame = nullptr;
  std::unique_ptr<Detour> detour_;
#else
 protected:
  static std::coroutine_handle<> repaired(std::coroutine_handle<> handle) { return handle; }
#endif
};

}  // namespace eventloop::detail
