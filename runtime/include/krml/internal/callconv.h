/* Windows' calling conventions, which mean nothing elsewhere. */
#ifndef KC_KRML_CALLCONV_H
#define KC_KRML_CALLCONV_H

#ifndef _MSC_VER
#ifndef __cdecl
#define __cdecl
#endif
#ifndef __stdcall
#define __stdcall
#endif
#ifndef __fastcall
#define __fastcall
#endif
#endif

#endif
