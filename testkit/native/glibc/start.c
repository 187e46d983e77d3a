// Starts the program through the entry point that every glibc has. From 2.34 on
// the start-up code names a newer one, which differs only in running the
// program's own constructors. This program has none.
__asm__(
    ".symver old_start_main, __libc_start_main@GLIBC_2.2.5\n"
    ".text\n"
    ".globl __wrap___libc_start_main\n"
    "__wrap___libc_start_main: jmp old_start_main@PLT\n");
