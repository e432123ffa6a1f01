/* The functions that clang calls in place of `setjmp` and `longjmp`. Their names and arguments are clang's. */

#include "setjmp.h"

#define LONGJMP_TAG 1

void __wasm_setjmp(jmp_buf jump, unsigned label, void *function) {
    jump->function = function;
    jump->label = label;
}

/* Returns the label to go on at, or 0 if the jump leads to another call. */
unsigned __wasm_setjmp_test(jmp_buf jump, void *function) {
    return jump->function == function ? jump->label : 0;
}

void __wasm_longjmp(jmp_buf jump, int value) {
    jump->exception.jump = jump;
    jump->exception.value = value == 0 ? 1 : value;
    __builtin_wasm_throw(LONGJMP_TAG, &jump->exception);
}

/* Defines the exception's tag. */
__asm__(".globl __c_longjmp\n"
        ".tagtype __c_longjmp i32\n"
        "__c_longjmp:\n");
