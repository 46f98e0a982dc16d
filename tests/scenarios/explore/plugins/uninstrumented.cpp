#include "uninstrumented.hpp"

template <class T>
int Uninstrumented<T>::function() {
  return 0;
}

template struct Uninstrumented<std::exception>;
