/* Read before each of Lua's source files. `config.rs` has the functions that it names. */

#define LUA_CORE
#include "lprefix.h"

#include <math.h>
#include <stddef.h>

#include "lua.h"

#if LUA_VERSION_RELEASE_NUM != 50409
#error "Retake reads the structs of Lua 5.4.9. Check src/lua/layout.rs against this Lua before changing the number."
#endif

/* Strings hash the same in every process. */
#define luai_makeseed(L) 0x72657461u

/* These differ in their last digits from one C library, or processor, to the next. */
double retake_sin(double), retake_cos(double), retake_tan(double), retake_asin(double), retake_acos(double),
    retake_sinh(double), retake_cosh(double), retake_tanh(double), retake_exp(double), retake_log(double),
    retake_log2(double), retake_log10(double), retake_atan2(double, double), retake_pow(double, double);
#define sin retake_sin
#define cos retake_cos
#define tan retake_tan
#define asin retake_asin
#define acos retake_acos
#define sinh retake_sinh
#define cosh retake_cosh
#define tanh retake_tanh
#define exp retake_exp
#define log retake_log
#define log2 retake_log2
#define log10 retake_log10
#define atan2 retake_atan2
#define pow retake_pow

/* A new state reports where its fields lie, in the order of `layout::OFFSETS`. */
void retake_check_layout(void *machine, const size_t *offsets, size_t count);
#define luai_userstateopen(L) do { \
    const size_t offsets[] = { \
        sizeof(TValue), sizeof(StackValue), offsetof(TValue, tt_), offsetof(GCObject, tt), LUA_EXTRASPACE, \
        offsetof(CallInfo, func), offsetof(CallInfo, top), \
        offsetof(lua_State, status), offsetof(lua_State, allowhook), offsetof(lua_State, top), \
        offsetof(lua_State, l_G), offsetof(lua_State, ci), offsetof(lua_State, stack), \
        offsetof(global_State, GCestimate), offsetof(global_State, allgc), \
        offsetof(TString, shrlen), offsetof(TString, hash), offsetof(TString, u), offsetof(TString, contents), \
        offsetof(Table, flags), offsetof(Table, lsizenode), offsetof(Table, alimit), offsetof(Table, array), \
        offsetof(Table, node), offsetof(Table, metatable), \
        offsetof(Udata, metatable), udatamemoffset(0), \
        sizeof(Node), offsetof(Node, u.key_tt), offsetof(Node, u.next), offsetof(Node, u.key_val), \
        offsetof(CClosure, upvalue), offsetof(LClosure, p), \
    }; \
    retake_check_layout(G(L)->ud, offsets, sizeof offsets / sizeof *offsets); \
} while (0)

#include "lstate.h"

/* The collector sees a table's `__mode` only when Retake says so. */
int retake_is_weak_now(void *machine, const void *metatable);
static inline const TValue *retake_gfasttm(global_State *g, Table *metatable, TMS event) {
    const TValue *found = gfasttm(g, metatable, event);
    int is_hidden = event == TM_MODE && found && !g->gcemergency && !retake_is_weak_now(g->ud, metatable);
    return is_hidden ? NULL : found;
}
#undef gfasttm
#define gfasttm retake_gfasttm

#undef LUA_CORE
