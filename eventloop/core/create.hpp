// std::make_shared, with a plain sentence for each usual mistake in place of pages of templates.
// Nothing here matters at run time: skip this file on a first reading.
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
std::shared_ptr<E> create(Args&&... args) {
  if constexpr (std::is_constructible_v<E, Args...>) {
    static_assert(std::is_convertible_v<E*, Event*>, "write: class MyEvent : public Event");
    return std::make_shared<E>(std::forward<Args>(args)...);
  } else {
    constexpr bool lacks_unit = std::is_constructible_v<E, WithUnit<Args>...>;
    static_assert(!lacks_unit, "a delay needs a unit: write 100ms or 2s (std::chrono_literals)");
    static_assert(!std::is_abstract_v<E>, "tick() is missing: add Next tick() override { ... }");
    static_assert(lacks_unit || std::is_abstract_v<E>,
                  "no public constructor of this Event takes these arguments: check the callback's "
                  "parameters against the candidates below");
    if constexpr (!lacks_unit) E shows_the_candidates(std::forward<Args>(args)...);
    return nullptr;
  }
}

}  // namespace eventloop::detail
