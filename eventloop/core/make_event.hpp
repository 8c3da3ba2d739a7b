// std::make_shared, with a plain sentence for each usual mistake in place of pages of templates.
// Nothing here matters at run time: skip this file on a first reading.
//
//   class Blink : Event { ... };
//   loop.add<Blink>();  // error: "public" is missing: write class MyEvent : public Event
#pragma once

#include <memory>
#include <type_traits>

#include "eventloop/core/event.hpp"

namespace eventloop::detail {

template <class E, class... Args>
std::shared_ptr<E> make_event(Args&&... args) {
  constexpr bool fits = std::is_constructible_v<E, Args...>;
  static_assert(std::is_convertible_v<E*, Event*>, "write: class MyEvent : public Event");
  static_assert(!std::is_abstract_v<E>, "tick() is missing: add Next tick() override { ... }");
  static_assert(fits || std::is_abstract_v<E>,
                "no public constructor of this Event takes these arguments: check the callback's "
                "parameters against the candidates below");
  if constexpr (fits) {
    return std::make_shared<E>(std::forward<Args>(args)...);
  } else {
    E shows_the_candidates(std::forward<Args>(args)...);
    return nullptr;
  }
}

}  // namespace eventloop::detail
