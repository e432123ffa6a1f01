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
        offsetof(global_State, GCdebt), offsetof(global_State, GCestimate), offsetof(global_State, allgc), \
        offsetof(TString, shrlen), offsetof(TString, hash), offsetof(TString, u), offsetof(TString, contents), \
        offsetof(Table, flags), offsetof(Table, lsizenode), offsetof(Table, alimit), offsetof(Table, array), \
        offsetof(Table, node), offsetof(Table, metatable), \
        offsetof(Udata, metatable), udatamemoffset(0), \
        sizeof(Node), offsetof(Node, u.key_tt), offsetof(Node, u.next), offsetof(Node, u.key_val), \
        offsetof(CClosure, upvalue), offsetof(LClosure, p), \
    }; \
    retake_check_layout(G(L)->ud, offsets, sizeof offsets / sizeof *offsets); \
} while (0)

/* A number that is already within its modulus needs no call. */
#define luai_nummod(L, a, b, m) { \
    (void)L; \
    (m) = (a) >= 0 && (a) < (b) ? (a) : fmod(a, b); \
    if ((m) > 0 ? (b) < 0 : (m) < 0 && (b) > 0) (m) += (b); \
}

#include "ldo.h"
#include "lgc.h"
#include "lstate.h"
#include "ltable.h"

/* Each of Lua's files defines its own name as nothing. So `x_` joined to `ltm_c` is `x_` in ltm.c, and else `x_ltm_c`. */
#define RETAKE_JOIN(name, file) name##file

/* Reading a named field is inlined, outside the file that defines it. */
static inline const TValue *retake_field_ltable_c(Table *table, TString *name) {
    static const TValue absent = {ABSTKEYCONSTANT};
    Node *node = gnode(table, lmod(name->hash, sizenode(table)));
    while (!keyisshrstr(node) || keystrval(node) != name) {
        if (gnext(node) == 0) return &absent;
        node += gnext(node);
    }
    return gval(node);
}
#define retake_field_ luaH_getshortstr
#define RETAKE_FIELD(file) RETAKE_JOIN(retake_field_, file)
#define luaH_getshortstr RETAKE_FIELD(ltable_c)

/* A metamethod that has a shortcut, as its third upvalue, is asked that first. See `shortcut.rs`. */
static inline void retake_call_(lua_State *L, StkId function, int results) {
    const CClosure *native = ttisCclosure(s2v(function)) ? clCvalue(s2v(function)) : NULL;
    if (native && native->nupvalues == 3 && ttislightuserdata(&native->upvalue[2])
        && ((_Bool (*)(lua_State *, StkId))pvalue(&native->upvalue[2]))(L, function)) {
        L->top.p = function + results;
        luaC_checkGC(L);
    } else {
        luaD_call(L, function, results);
    }
}
#define retake_call_ltm_c luaD_call
#define RETAKE_CALL(file) RETAKE_JOIN(retake_call_, file)
#define luaD_call RETAKE_CALL(ltm_c)

/* A table that gains a key loses the spare bit of its flags. See `layout::mark_keys`. */
#undef invalidateTMcache
#define invalidateTMcache(t) ((t)->flags &= BITRAS)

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
