#include "driver/output/json.h"

namespace kc {

std::string compactText(const Json &value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string indentedText(const Json &value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace kc
