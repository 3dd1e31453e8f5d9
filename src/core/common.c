#include <neap/common.h>

const char *neap_result_text(neap_result result) {
    switch (result) {
    case NEAP_OK:
        return "ok";
    case NEAP_NO_MEMORY:
        return "not enough memory";
    case NEAP_BAD_ARGUMENT:
        return "bad argument";
    case NEAP_BAD_DATA:
        return "bad data";
    }
    return "unknown result";
}
