#include "codegen/naming/reserved_words.h"

#include "ast/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace kc::codegen {
namespace {

constexpr llvm::StringLiteral keywords =
    "_Alignas _Alignof _Atomic _BitInt _Bool _Complex _Generic _Imaginary _Noreturn _Pragma "
    "_Static_assert _Thread_local alignas alignof and and_eq asm atomic_cancel atomic_commit "
    "atomic_noexcept auto bitand bitor bool break case catch char char16_t char32_t char8_t class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit "
    "continue decltype default delete do double dynamic_cast else enum explicit export extern "
    "false float for fortran friend goto if inline int long mutable namespace new noexcept not "
    "not_eq nullptr operator or or_eq private protected public reflexpr register reinterpret_cast "
    "requires restrict return short signed sizeof static static_assert static_cast struct switch "
    "synchronized template this thread_local throw true try typedef typeid typename typeof "
    "typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq";

/// Predefined, or from the headers that the runtime includes.
constexpr llvm::StringLiteral macrosAndTypes =
    "NULL EOF BUFSIZ FILE FILENAME_MAX FOPEN_MAX L_tmpnam TMP_MAX SEEK_SET SEEK_CUR SEEK_END "
    "EXIT_SUCCESS EXIT_FAILURE RAND_MAX MB_CUR_MAX MB_LEN_MAX CHAR_BIT CLOCKS_PER_SEC BIG_ENDIAN "
    "LITTLE_ENDIAN PDP_ENDIAN BYTE_ORDER BOOLEAN WIN32 WIN64 linux unix i386 mips sparc sun errno "
    "stdin stdout stderr assert offsetof unreachable size_t ssize_t ptrdiff_t max_align_t div_t "
    "ldiv_t lldiv_t fpos_t off_t time_t clock_t va_list float32_t float64_t uint128_t alloca";

constexpr llvm::StringLiteral limitStems =
    "INT8 INT16 INT32 INT64 INTPTR INTMAX INT_LEAST8 INT_LEAST16 INT_LEAST32 INT_LEAST64 INT_FAST8 "
    "INT_FAST16 INT_FAST32 INT_FAST64 CHAR SCHAR SHRT INT LONG LLONG SIZE PTRDIFF WCHAR WINT "
    "SIG_ATOMIC";

constexpr llvm::StringLiteral libraryFunctions =
    "abort abs aligned_alloc at_quick_exit atexit atof atoi atol atoll bcmp bcopy bsearch bzero "
    "calloc clearerr clock ctime difftime div exit fclose feof ferror fflush ffs fgetc fgetpos "
    "fgets fileno fopen fprintf fputc fputs fread free freopen fscanf fseek fsetpos ftell fwrite "
    "getc getchar getdelim getenv getline gets getw gmtime index initstate isalnum isalpha isascii "
    "isblank iscntrl isdigit isgraph isinf islower isnan isprint ispunct isspace isupper isxdigit "
    "labs ldiv llabs lldiv localtime malloc mblen mbstowcs mbtowc memccpy memchr memcmp "
    "mempcpy mktime pclose perror popen printf pselect putc putchar putenv puts putw qsort "
    "quick_exit rand random realloc realpath remove rename rewind rindex scanf select setbuf "
    "setenv setstate setvbuf signbit snprintf sprintf srand srandom sscanf std stpcpy strcasecmp "
    "strcat strchr strcmp strcoll strcpy strcspn strdup strerror strftime strlen strncasecmp "
    "strncat strncmp strncpy strndup strnlen strpbrk strrchr strsep strspn strstr strtod strtof "
    "strtok strtol strtold strtoll strtoul strtoull strxfrm system time tmpfile tmpnam toascii "
    "tolower toupper uint ulong ungetc ushort valloc vfprintf vprintf vsnprintf vsprintf wcstombs "
    "wctomb posix_memalign fork execl execv";

/// Each also with `f` and `l` after it. Compilers know them without a header.
constexpr llvm::StringLiteral mathFunctions =
    "acos acosh asin asinh atan atan2 atanh cabs carg cbrt ceil cexp clog conj copysign cos cosh "
    "cpow drem erf erfc exp exp10 exp2 expm1 fabs fdim finite floor fma fmax fmin fmod frexp gamma "
    "hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf "
    "nan nearbyint nextafter pow pow10 remainder remquo rint round scalb scalbn sin sincos sinh "
    "sqrt tan tanh tgamma trunc y0 y1 yn";

constexpr llvm::StringLiteral standardHeaders =
    "alloca assert ctype endian errno features float inttypes limits locale malloc math setjmp "
    "signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib string strings time "
    "unistd wchar";

llvm::StringMap<Reserved> makeTable() {
  llvm::StringMap<Reserved> table(2048);
  const auto add = [&](llvm::StringRef words, Reserved reserved,
                       std::initializer_list<llvm::StringRef> suffixes) {
    for (const llvm::StringRef word : llvm::split(words, ' '))
      for (const llvm::StringRef suffix : suffixes)
        table[(word + suffix).str()] = reserved;
  };
  add(keywords, Reserved::Always, {""});
  add(macrosAndTypes, Reserved::Always, {""});
  add(libraryFunctions, Reserved::LibraryFunction, {""});
  add("memcpy memmove memset", Reserved::CalledFunction, {""});
  add("htobe htole", Reserved::LibraryFunction, {"16", "32", "64"});
  add("be le", Reserved::LibraryFunction, {"16toh", "32toh", "64toh"});
  add("strdupa strndupa", Reserved::LibraryFunction, {""});
  add(mathFunctions, Reserved::LibraryFunction, {"", "f", "l"});
  for (const llvm::StringRef stem : llvm::split(limitStems, ' ')) {
    const std::string stems = (stem + " U" + stem).str();
    add(stems, Reserved::Always, {"_MIN", "_MAX", "_C", "_WIDTH"});
    if (startsWith(stem, "INT"))
      add(llvm::StringRef(stems).lower(), Reserved::Always, {"_t"});
  }
  return table;
}

} // namespace

Reserved reservationOf(llvm::StringRef identifier) {
  static const llvm::StringMap<Reserved> table = makeTable();
  return table.lookup(identifier);
}

bool hasReservedPrefix(llvm::StringRef identifier) {
  if (startsWith(identifier, "kc_") || startsWith(identifier, "__"))
    return true;
  const bool needsCapital = identifier.consume_front("_") || identifier.consume_front("KC_") ||
                            identifier.consume_front("KRML_");
  return needsCapital && !identifier.empty() && identifier[0] >= 'A' && identifier[0] <= 'Z';
}

bool isStandardHeader(llvm::StringRef name) {
  return llvm::is_contained(llvm::split(standardHeaders, ' '), name);
}

} // namespace kc::codegen
