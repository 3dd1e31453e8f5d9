// Frame 1 has the C library allocate, which a sanitizer does in its own way.
#include "graphics.h"

#include <stdlib.h>
#include <string.h>

int main(void) {
    end_frame();
    free(strdup("abc"));
    free(strndup("abcdef", 4));
    end_frame();
}
