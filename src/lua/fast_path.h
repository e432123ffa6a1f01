/* Makes the VM try a native's fast path before it looks up a metamethod or makes a call frame. See `fast_path.rs`. */

/* `owner` is the operand whose kind has the metamethod. */
static inline int retake_try_metamethod(lua_State *L, const TValue *owner, TMS event, const TValue *first,
                                        const TValue *second, const TValue *third, TValue *result) {
    retake_fast_path fast_path;
    if (!ttistable(owner) && !ttisfulluserdata(owner)) return 0;
    fast_path = RETAKE_VM(L)->fast_metamethods[((uint64_t *)gcvalue(owner))[-1] >> 60][event];
    if (fast_path == NULL || !fast_path(L, first, second, third, result)) return 0;
    luaC_checkGC(L);
    return 1;
}

static inline void retake_get_in_(lua_State *L, const TValue *object, TValue *key, StkId result, const TValue *slot) {
    if (!retake_try_metamethod(L, object, TM_INDEX, object, key, key, s2v(result)))
        luaV_finishget(L, object, key, result, slot);
}

static inline void retake_put_in_(lua_State *L, const TValue *object, TValue *key, TValue *value, const TValue *slot) {
    TValue unused;
    if (!retake_try_metamethod(L, object, TM_NEWINDEX, object, key, value, &unused))
        luaV_finishset(L, object, key, value, slot);
}

/* lvm.c both defines and calls these two. The first word of the arguments tells a definition from a call. */
#define luaV_finishget(first, object, key, result, slot) retake_get_##first, object, key, result, slot)
#define retake_get_lua_State (luaV_finishget)(lua_State
#define retake_get_in_lvm_c (luaV_finishget)
#define RETAKE_GET_IN(file) RETAKE_JOIN(retake_get_in_, file)
#define retake_get_L RETAKE_GET_IN(lvm_c)(L

#define luaV_finishset(first, object, key, value, slot) retake_put_##first, object, key, value, slot)
#define retake_put_lua_State (luaV_finishset)(lua_State
#define retake_put_in_lvm_c (luaV_finishset)
#define RETAKE_PUT_IN(file) RETAKE_JOIN(retake_put_in_, file)
#define retake_put_L RETAKE_PUT_IN(lvm_c)(L

static inline void retake_operate_(lua_State *L, const TValue *left, const TValue *right, StkId result, TMS event) {
    if (!retake_try_metamethod(L, ttisnumber(left) ? right : left, event, left, right, right, s2v(result)))
        luaT_trybinTM(L, left, right, result, event);
}
#define retake_operate_lvm_c luaT_trybinTM
#define RETAKE_OPERATE(file) RETAKE_JOIN(retake_operate_, file)
#define luaT_trybinTM RETAKE_OPERATE(lvm_c)

/* An operation with a constant, which is the left operand if `is_flipped`. */
static inline void retake_operate_with_(lua_State *L, const TValue *operand, const TValue *constant, int is_flipped,
                                        StkId result, TMS event) {
    retake_operate_(L, is_flipped ? constant : operand, is_flipped ? operand : constant, result, event);
}
#define retake_operate_with_lvm_c luaT_trybinassocTM
#define RETAKE_OPERATE_WITH(file) RETAKE_JOIN(retake_operate_with_, file)
#define luaT_trybinassocTM RETAKE_OPERATE_WITH(lvm_c)

/* The C function of every native that has a fast path for calls. The native's third upvalue points to that fast path. */
int retake_enter_with_fast_path(lua_State *L);

static inline const TValue *retake_argument(lua_State *L, StkId slot) {
    return slot < L->top.p ? s2v(slot) : &G(L)->nilvalue;
}

/* On success, `kept` results have replaced the function and its arguments. A hook must see every call. */
static inline int retake_try_call(lua_State *L, StkId function, int kept) {
    const retake_fast_path *fast_path;
    if (!ttisCclosure(s2v(function)) || clCvalue(s2v(function))->f != retake_enter_with_fast_path || L->hookmask)
        return 0;
    fast_path = (const retake_fast_path *)pvalue(&clCvalue(s2v(function))->upvalue[2]);
    if (!(*fast_path)(L, retake_argument(L, function + 1), retake_argument(L, function + 2),
                      retake_argument(L, function + 3), s2v(function)))
        return 0;
    L->top.p = function + kept;
    luaC_checkGC(L);
    return 1;
}

static inline CallInfo *retake_call_(lua_State *L, StkId function, int results) {
    return results <= 1 && retake_try_call(L, function, results != 0) ? NULL : luaD_precall(L, function, results);
}
#define retake_call_lvm_c luaD_precall
#define RETAKE_CALL(file) RETAKE_JOIN(retake_call_, file)
#define luaD_precall RETAKE_CALL(lvm_c)

static inline int retake_tail_call_(lua_State *L, CallInfo *call, StkId function, int count, int delta) {
    return retake_try_call(L, function, 1) ? 1 : luaD_pretailcall(L, call, function, count, delta);
}
#define retake_tail_call_lvm_c luaD_pretailcall
#define RETAKE_TAIL_CALL(file) RETAKE_JOIN(retake_tail_call_, file)
#define luaD_pretailcall RETAKE_TAIL_CALL(lvm_c)
