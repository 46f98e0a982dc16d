// A library that is not instrumented. Its names mention the standard library, which they are no part of.
#pragma once

#include <exception>

template <class T>
struct [[gnu::visibility("default")]] Uninstrumented {
  static int function();
};
