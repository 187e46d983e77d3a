// Prepares the simulated GPU for a plain program.
#ifndef RANK_PROGRAMS_H_
#define RANK_PROGRAMS_H_

// Looks at each word of its command that names a program or a library, and at
// all that those link. Returns NULL, or a sentence that says what is wrong.
const char* programs_prepare(char** words, const char* directory);

#endif
