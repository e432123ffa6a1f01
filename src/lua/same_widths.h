/* Makes the string library give a 64-bit Linux's results where `size_t` or `long` has 32 bits. */

#include <limits.h>

/* A text that outgrows this buffer makes Lua create a metatable, which `collectgarbage "count"` includes. */
#undef LUAL_BUFFERSIZE
#define LUAL_BUFFERSIZE 1024

#include "lauxlib.h"

#if SIZE_MAX < UINT64_MAX
/* Lua casts a position to `size_t`, so one from 2^32 on would wrap. Every position past the end plus one acts alike. */
static inline size_t retake_position(lua_Integer position, size_t length) {
    if (position > (lua_Integer)length + 1) return length + 2;
    if (position > 0) return (size_t)position;
    return position == 0 || position < -(lua_Integer)length ? 1 : length + (size_t)position + 1;
}
/* The first word of the arguments tells Lua's definition from its calls. */
#define posrelatI(position, length) retake_position_##position, length)
#define retake_position_lua_Integer retake_unused_position(lua_Integer
#define retake_position_luaL_checkinteger retake_position(luaL_checkinteger
#define retake_position_luaL_optinteger retake_position(luaL_optinteger
#define retake_position_pi retake_position(pi
#endif

#if SIZE_MAX < UINT64_MAX || LONG_MAX < INT64_MAX
/* Replaces a format of `string.pack` by one in which `l`, `L`, `T` and `s` have 8 bytes. */
static inline const char *retake_format_(lua_State *L, int argument) {
    luaL_Buffer wide;
    const char *format = luaL_checklstring(L, argument, NULL);
    if (strpbrk(format, "lLTs") == NULL) return format;
    luaL_buffinit(L, &wide);
    for (; *format; format++) {
        if (*format == 'l') luaL_addstring(&wide, "j");
        else if (*format == 'L' || *format == 'T') luaL_addstring(&wide, "J");
        else if (*format == 's' && (format[1] < '0' || format[1] > '9')) luaL_addstring(&wide, "s8");
        else luaL_addchar(&wide, *format);
    }
    luaL_pushresult(&wide);
    lua_replace(L, argument);
    return lua_tostring(L, argument);
}
/* In lstrlib.c, only such formats are read by this macro. */
#define retake_format_lstrlib_c(L, argument) luaL_checklstring(L, argument, NULL)
#define RETAKE_FORMAT(file) RETAKE_JOIN(retake_format_, file)
#undef luaL_checkstring
#define luaL_checkstring(L, argument) RETAKE_FORMAT(lstrlib_c)(L, argument)
#endif
