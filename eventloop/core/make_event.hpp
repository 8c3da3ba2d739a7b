// std::make_shared, with a plain sentence for each usual mistake in place of pages of templates.
// Skip this file on a first reading.
//
//   class Blink : Event { ... };
//   loop.add<Blink>();  // error: write: class MyEvent : public Event
#pragma once

#include <memory>
#include <type_traits>

#include "eventloop/core/event.hpp"

namespace eventloop::detail {

template <class Arg>
using WithUnit = std::conditional_t<std::is_arithmetic_v<std::decay_t<Arg>>, Duration, Arg>;

template <class E, class... Args>
std::shared_ptr<E> make_event(Args&&... args) {
  constexpr bool fits = std::is_constructible_v<E, Args...>;
  constexpr bool lacks_unit = !fits && std::is_constructible_v<E, WithUnit<Args>...>;
  static_assert(std::is_convertible_v<E*, Event*>, "write: class MyEvent : public Event");
  static_assert(!std::is_abstract_v<E>, "tick() is missing: add Next tick() override { ... }");
  static_assert(!lacks_unit, "a delay needs a unit: write 100ms or 2s (std::chrono_literals)");
  static_assert(fits || lacks_unit || std::is_abstract_v<E>,
                "no public constructor of this Event takes these arguments: check the callback's "
                "parameters. A timer's has none, a file's is Result<std::string>, a child's is "
                "Result<ProcessOutput>, and each event's header has an example");
  // make_shared()'s one block lasts until the roster's next sweep: too long for a large event.
  constexpr bool is_small = sizeof(E) <= 512;
  if constexpr (fits && is_small) return std::make_shared<E>(std::forward<Args>(args)...);
  if constexpr (fits && !is_small) return std::make_unique<E>(std::forward<Args>(args)...);
  return nullptr;
}

}  // namespace eventloop::detail
