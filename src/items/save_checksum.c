// The checksum of docs/saves-format.md. It reads the bytes as a grid of 64-bit words, and hashes the sum of
// each line and the sum of each lane. That is two additions a word, which vector units do as fast as memory
// delivers.
#include "save.h"

// A line's even words and its odd ones are summed apart. There are 13 of each, which fit the registers of
// SSE2, and an odd number of equal words never adds up to zero.
enum { CHECKSUM_PAIRS = 13, CHECKSUM_LINE = CHECKSUM_PAIRS * 16 };

#if defined(__GNUC__) && (defined(__SSE2__) || defined(__ARM_NEON))
typedef uint64_t word_pair __attribute__((__vector_size__(16)));
#define EVEN_WORD(pair) (pair)[0]
#define ODD_WORD(pair) (pair)[1]
#define ADD_PAIR(sum, pair) ((sum) += (pair))
#else
typedef struct {
    uint64_t even, odd;
} word_pair;
#define EVEN_WORD(pair) (pair).even
#define ODD_WORD(pair) (pair).odd
#define ADD_PAIR(sum, pair) ((sum).even += (pair).even, (sum).odd += (pair).odd)
#endif

typedef struct {
    uint64_t of_lines;
    word_pair lanes[CHECKSUM_PAIRS]; // each with all those before it, or gcc would load every word twice
} checksum_grid;

static uint64_t swap_halves(uint64_t word) {
    return word << 32 | word >> 32;
}

// Each of its steps can be undone, so one changed word always changes the last hash.
static uint64_t hash_word(uint64_t hash, uint64_t word) {
    return swap_halves((hash + word) * 0x9E3779B97F4A7C15U);
}

static void add_checksum_lines(checksum_grid *grid, const unsigned char *bytes, size_t lines) {
    checksum_grid sums = *grid;
    for (; lines > 0; lines--) {
        word_pair line = {0, 0};
        UNROLL_LOOP
        for (size_t i = 0; i < CHECKSUM_PAIRS; i++, bytes += sizeof line) {
            word_pair pair = {load_little_u64(bytes), load_little_u64(bytes + 8)};
            ADD_PAIR(line, pair);
            ADD_PAIR(sums.lanes[i], line);
        }
        sums.of_lines = hash_word(sums.of_lines, EVEN_WORD(line) + swap_halves(ODD_WORD(line)));
    }
    *grid = sums;
}

void neap_save_checksum(const unsigned char *bytes, size_t size, unsigned char checksum[SAVE_CHECKSUM_SIZE]) {
    checksum_grid grid = {.of_lines = size};
    size_t rest = size % CHECKSUM_LINE;
    unsigned char last_line[CHECKSUM_LINE] = {0};
    memcpy(last_line, bytes + (size - rest), rest);
    add_checksum_lines(&grid, bytes, size / CHECKSUM_LINE);
    add_checksum_lines(&grid, last_line, rest != 0);
    uint64_t of_lanes = size;
    word_pair before = {0, 0};
    for (size_t i = 0; i < CHECKSUM_PAIRS; before = grid.lanes[i++]) {
        of_lanes = hash_word(of_lanes, EVEN_WORD(grid.lanes[i]) - EVEN_WORD(before));
        of_lanes = hash_word(of_lanes, ODD_WORD(grid.lanes[i]) - ODD_WORD(before));
    }
    store_little_u64(checksum, grid.of_lines);
    store_little_u64(checksum + 8, of_lanes);
}
