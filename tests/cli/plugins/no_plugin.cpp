// A shared library that has nothing to do with stressprim.
extern "C" [[gnu::visibility("default")]] int unrelated() { return 0; }
