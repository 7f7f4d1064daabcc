// Random choices that are the same on every machine.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

namespace kc::differential {

using Text = std::string;

class Random {
public:
  explicit Random(uint64_t seed) : state_(seed) {}

  /// SplitMix64. The standard library's distributions differ between implementations.
  uint64_t next() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }

  unsigned below(size_t bound) { return static_cast<unsigned>(next() % bound); }
  unsigned between(unsigned low, unsigned high) { return low + below(high - low + 1); }
  bool percent(unsigned chance) { return below(100) < chance; }
  template <typename Item>
  Item pick(const std::vector<Item> &items) {
    return items[below(items.size())];
  }
  Text oneOf(std::initializer_list<const char *> items) {
    return items.begin()[below(items.size())];
  }

private:
  uint64_t state_;
};

} // namespace kc::differential
