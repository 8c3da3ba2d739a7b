// One sentence of advice for each usual mistake with coroutines, and the names that the trace
// needs. Tasks work the same without it: skip this file on a first reading.
//
//   loop.add<TaskEvent>([&]() -> Task<> { ... }());  // error: a coroutine lambda cannot capture
#pragma once

#include <type_traits>

namespace eventloop {
class Connection;
}

namespace eventloop::detail {

// A line of source. This is std::source_location, which clang 14 lacks.
struct Place {
  // As a default argument, it gives the place of the call.
  static Place here(const char* function = __builtin_FUNCTION(),
                    const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {function, file, line};
  }

  const char* function = "";
  const char* file = "";
  int line = 0;
};

[[noreturn]] void task_was_used_up();
[[noreturn]] void connection_has_two_readers();
void task_was_never_awaited(const Place& place);  // For a destructor, so it writes to stderr.

// A lambda's captures are in the lambda, and not in the coroutine's frame. The lambda is usually
// gone before the coroutine first runs. Only a ServerEvent's handler is safe, for that is kept.
//
// To the compiler, a lambda is its own first parameter. We know one with captures by this: it can
// be called with the other parameters, and it cannot be assigned to.
template <class Returned, class First = int, class... Rest>
void refuse_lambda_with_captures() {
  using Object = std::remove_cvref_t<First>;
  if constexpr (std::is_lvalue_reference_v<First> && std::is_class_v<Object>) {
    constexpr bool has_captures = !std::is_empty_v<Object> && !std::is_move_assignable_v<Object>;
    constexpr bool is_handler = sizeof...(Rest) == 1 && (std::is_same_v<Rest, Connection&> && ...);
    static_assert(!has_captures || is_handler || !std::is_invocable_r_v<Returned, First, Rest...>,
                  "a coroutine lambda cannot capture, for its captures would be gone when it "
                  "resumed: pass them to it as parameters");
  }
}

// In a co_await expression, g++ before 13 destroys some temporaries twice: a struct that is made
// with braces, and a lambda with captures.
// `auto`, here and in the callers, gets our message out before g++ gives up with its own.
template <class Argument>
auto refuse_temporary() {
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
  static_assert(std::is_lvalue_reference_v<Argument>,
                "g++ before 13 frees this temporary twice in a co_await: name it first, as in "
                "const Command command{...}; and then co_await run_child(command);");
#endif
}

}  // namespace eventloop::detail
