/* Patches Lua with macros. It is included before each of Lua's source files. `config.rs` defines the `retake_` functions
   that are only declared here. */

#define LUA_CORE
#include "lprefix.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "lua.h"

#if LUA_VERSION_RELEASE_NUM != 50409
#error "Retake reads the structs of Lua 5.4.9. Check src/lua/layout/ against this Lua before changing the number."
#endif

/* Strings hash the same in every process. */
#define luai_makeseed(L) 0x72657461u

/* These functions differ in their last digits from one C library, or processor, to the next. */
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

/* A remainder is usually taken to wrap a number that is in range already, and that needs no division. */
#define luai_nummod(L, a, b, m) { \
    (void)L; \
    (m) = (a) >= 0 && (a) < (b) ? (a) : fmod(a, b); \
    if ((m) > 0 ? (b) < 0 : (m) < 0 && (b) > 0) (m) += (b); \
}

/* A new state reports the offsets of its fields, in the order of `layout::OFFSETS`. */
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
        offsetof(CClosure, nupvalues), offsetof(CClosure, f), offsetof(CClosure, upvalue), \
        offsetof(LClosure, nupvalues), offsetof(LClosure, p), offsetof(LClosure, upvals), offsetof(UpVal, v), \
        offsetof(CallInfo, previous), offsetof(CallInfo, u.l.savedpc), offsetof(CallInfo, callstatus), CIST_C, CIST_TAIL, \
        offsetof(global_State, gcstopem), offsetof(global_State, gcstp), GCSTPGC, \
        offsetof(Proto, numparams), offsetof(Proto, sizeupvalues), offsetof(Proto, linedefined), \
        offsetof(Proto, k), offsetof(Proto, locvars), offsetof(Proto, source), \
        sizeof(Upvaldesc), offsetof(Upvaldesc, idx), sizeof(LocVar), sizeof(AbsLineInfo), \
        offsetof(lua_State, base_ci), offsetof(CallInfo, next), \
        offsetof(CallInfo, nresults), offsetof(global_State, currentwhite), WHITEBITS, \
        offsetof(Udata, marked), offsetof(Udata, nuvalue), offsetof(Udata, len), \
        TM_INDEX, TM_NEWINDEX, TM_ADD, TM_SUB, TM_MUL, TM_DIV, TM_N, \
    }; \
    retake_check_layout(G(L)->ud, offsets, sizeof offsets / sizeof *offsets); \
} while (0)

#include "ldebug.h"
#include "ldo.h"
#include "lgc.h"
#include "lopcodes.h"
#include "lstate.h"
#include "ltable.h"
#include "lvm.h"

/* Each of Lua's files defines its own name as nothing. So `x_` joined to `ltm_c` is `x_` in ltm.c, and `x_ltm_c` elsewhere. */
#define RETAKE_JOIN(name, file) name##file

/* Takes three operands and a place for the result. Returns false to let the native run. See `fast_path.rs`. */
typedef _Bool (*retake_fast_path)(lua_State *, const TValue *, const TValue *, const TValue *, TValue *);

/* The start of `Machine`, which is the allocator's data. */
struct retake_vm {
    int fuel;
    unsigned keys_numbered;
    uint64_t run_tags;
    retake_fast_path fast_metamethods[16][TM_N];
};
#define RETAKE_VM(L) ((struct retake_vm *)G(L)->ud)
/* The stamp: the eight bytes before an object. `memory.rs` says what they hold. */
#define RETAKE_STAMP(object) ((uint64_t *)((char *)(object) - ((object)->tt == LUA_VTHREAD ? LUA_EXTRASPACE : 0)) - 1)

/* The VM spends fuel at each jump, call and return. See `timeout.rs`. */
void retake_poll(lua_State *L);
#define RETAKE_SPEND(L) (luai_unlikely(--RETAKE_VM(L)->fuel < 0) ? retake_poll(L) : (void)0)
#define retake_spend_ RETAKE_SPEND(L)
#define retake_spend_lvm_c (void)0
#define RETAKE_SPEND_IN(file) RETAKE_JOIN(retake_spend_, file)
#undef GETARG_sJ
#define GETARG_sJ(i) (RETAKE_SPEND_IN(lvm_c), getarg(i, POS_sJ, SIZE_sJ) - OFFSET_sJ)
#undef GETARG_Bx
#define GETARG_Bx(i) (RETAKE_SPEND_IN(lvm_c), getarg(i, POS_Bx, SIZE_Bx))

/* Entering a function, or returning to it, spends fuel and records a first run under the active tags. See `code.rs`.
   That may switch the line hook on, so the VM's `trap` and the hook's last position are brought up to date. */
void retake_note_run(lua_State *L, Proto *function);
static inline int retake_trap_on_entry(lua_State *L, CallInfo *call, int trap) {
    Proto *function = clLvalue(s2v(call->func.p))->p;
    RETAKE_SPEND(L);
    if (luai_likely((((uint64_t *)function)[-1] & RETAKE_VM(L)->run_tags) == 0)) return trap;
    retake_note_run(L, function);
    if (call->u.l.savedpc != function->code) L->oldpc = pcRel(call->u.l.savedpc, function);
    return trap | L->hookmask;
}
#define retake_enter_(L, call) (trap = retake_trap_on_entry(L, call, trap), clLvalue(s2v((call)->func.p)))
#define retake_enter_lvm_c(L, call) clLvalue(s2v((call)->func.p))
#define RETAKE_ENTER(file) RETAKE_JOIN(retake_enter_, file)
#undef ci_func
#define ci_func(call) RETAKE_ENTER(lvm_c)(L, call)

/* The libraries also spend fuel, in the loops that a script can make as long as it likes: patterns, searches and moves. */
void retake_spend_in_library(void);
#define retake_check_ retake_spend_in_library()
#define retake_check_lstrlib_c (void)0
#define retake_check_ltablib_c (void)0
#define RETAKE_CHECK_IN(file) RETAKE_JOIN(retake_check_, file)
#undef l_unlikely
#define l_unlikely(x) (RETAKE_CHECK_IN(lstrlib_c), luai_unlikely(x))
#undef memchr
#define memchr(bytes, byte, count) (RETAKE_CHECK_IN(lstrlib_c), memchr(bytes, byte, count))
static inline int retake_item_(lua_State *L, int table, lua_Integer position) {
    retake_spend_in_library();
    return lua_geti(L, table, position);
}
#define retake_item_ltablib_c lua_geti
#define RETAKE_ITEM(file) RETAKE_JOIN(retake_item_, file)
#define lua_geti RETAKE_ITEM(ltablib_c)

/* An error's message may have a line and the name of a local, which a script that catches it can read. */
void retake_note_error(void *machine);
static inline l_noret retake_throw_(lua_State *L, int status) {
    if (status == LUA_ERRRUN) retake_note_error(G(L)->ud);
    luaD_throw(L, status);
}
#define retake_throw_ldebug_c luaD_throw
#define RETAKE_THROW(file) RETAKE_JOIN(retake_throw_, file)
#define luaD_throw RETAKE_THROW(ldebug_c)

/* A key's slot decides when its table grows, and so what `#` returns for a list with holes. So an object is not hashed
   by its address, but by a number that it gets when it first becomes a key. An entity is hashed by its serial. */
static inline unsigned retake_hash_key(const TValue *key) {
    uint64_t stamp = iscollectable(key) ? *RETAKE_STAMP(gcvalue(key)) : 0;
    return (unsigned)(stamp >> 60 == 1 ? stamp >> 24 : stamp & 0xfffff);
}
#define retake_hash_(address) ((void)(address), retake_hash_key(key))
#define retake_hash_ltable_c(address) ((unsigned)(size_t)(address))
#define RETAKE_HASH(file) RETAKE_JOIN(retake_hash_, file)
#undef point2uint
#define point2uint(address) RETAKE_HASH(ltable_c)(address)
static inline const TValue *retake_number_key(lua_State *L, const TValue *key) {
    if (iscollectable(key) && !ttisstring(key)) {
        uint64_t *stamp = RETAKE_STAMP(gcvalue(key));
        if (*stamp >> 60 != 1 && (*stamp & 0xfffff) == 0) *stamp |= RETAKE_VM(L)->keys_numbered++ % 0xfffff + 1;
    }
    return key;
}
static inline void retake_set_ltable_c(lua_State *L, Table *table, const TValue *key, TValue *value) {
    luaH_set(L, table, retake_number_key(L, key), value);
}
static inline void retake_finish_ltable_c(lua_State *L, Table *table, const TValue *key, const TValue *slot, TValue *value) {
    luaH_finishset(L, table, retake_number_key(L, key), slot, value);
}
#define retake_set_ luaH_set
#define RETAKE_SET(file) RETAKE_JOIN(retake_set_, file)
#define luaH_set RETAKE_SET(ltable_c)
#define retake_finish_ luaH_finishset
#define RETAKE_FINISH(file) RETAKE_JOIN(retake_finish_, file)
#define luaH_finishset RETAKE_FINISH(ltable_c)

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
static inline const TValue *retake_string_field_ltable_c(Table *table, TString *name) {
    return name->tt == LUA_VSHRSTR ? retake_field_ltable_c(table, name) : luaH_getstr(table, name);
}
#define retake_string_field_ luaH_getstr
#define RETAKE_STRING_FIELD(file) RETAKE_JOIN(retake_string_field_, file)
#define luaH_getstr RETAKE_STRING_FIELD(ltable_c)

#include "fast_path.h"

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

/* The collector also frees a key whose value is nil only then, because freeing it changes the key's slot if it is set again. */
static inline int retake_is_free_(global_State *g, Table *table, const TValue *value) {
    const Node *node = (const Node *)value;
    return ttisnil(value) && (!keyiscollectable(node) || g->gcemergency || retake_is_weak_now(g->ud, table->metatable));
}
#define retake_is_free_lgc_c(g, table, value) ttisnil(value)
#define RETAKE_IS_FREE(file) RETAKE_JOIN(retake_is_free_, file)
#undef isempty
#define isempty(value) RETAKE_IS_FREE(lgc_c)(g, h, value)

#include "same_widths.h"

#undef LUA_CORE
