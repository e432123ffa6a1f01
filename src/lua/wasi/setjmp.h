/* WASI has no `setjmp`. clang rewrites the two calls to use WebAssembly's exceptions, and the functions in `setjmp.c`. */

#pragma once

struct retake_jump {
    void *function;
    unsigned label;
    /* What is thrown. clang's code reads these two fields. */
    struct {
        void *jump;
        int value;
    } exception;
};
typedef struct retake_jump jmp_buf[1];

int setjmp(jmp_buf) __attribute__((returns_twice));
_Noreturn void longjmp(jmp_buf, int);
#define _setjmp setjmp
#define _longjmp longjmp
