# Writes OUTPUT, the C++ that defines kc::runtime::files() from the FILES under ROOT.
set(entries "")
foreach(path IN LISTS FILES)
  file(READ "${ROOT}/${path}" text)
  string(APPEND entries "    {\"${path}\", R\"embedded(${text})embedded\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"runtime/embedded.h\"

std::span<const kc::runtime::File> kc::runtime::files() {
  using namespace std::string_view_literals;
  static constexpr File all[] = {
${entries}  };
  return all;
}
")
