// There is no setjmp here, so a test that calls it is skipped.
#ifndef NEAP_TESTS_WASI_SETJMP_H
#define NEAP_TESTS_WASI_SETJMP_H

typedef int jmp_buf[1];
#define setjmp(buffer) ((void)(buffer), only_if(false), 0)
#define longjmp(buffer, value) ((void)(buffer), fail())

#endif
