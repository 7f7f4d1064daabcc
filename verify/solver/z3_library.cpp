#include "verify/solver/z3_library.h"

#include "verify/logic/give_up.h"

#include <fmt/format.h>

#include <dlfcn.h>

namespace kc::verify {

void *findInZ3(const char *name) {
  constexpr const char *file = "libz3.so.4";
  // Where it was when kc was built, or else wherever the system keeps it.
  static void *const library = [] {
    void *asBuilt = dlopen(KC_Z3_LIBRARY, RTLD_LAZY);
    return asBuilt ? asBuilt : dlopen(file, RTLD_LAZY);
  }();
  if (!library)
    throw GiveUp{fmt::format("Z3's library {} cannot be loaded; install it", file)};
  if (void *address = dlsym(library, name))
    return address;
  throw GiveUp{fmt::format("{} has no `{}`; install Z3 4.8.12 or later", file, name)};
}

} // namespace kc::verify
