// A large run spends a quarter of its time on page faults and TLB misses, unless malloc is told.
// Both functions are only advice, and do nothing outside glibc.
#pragma once

namespace kc {

/// For a program's `main`: what one stage frees is kept for the next, and not unmapped.
void keepFreedMemory();

/// Asks for huge pages behind what this thread allocates next. A small run should not, since each
/// takes a while to clear.
void preferHugePages();

} // namespace kc
