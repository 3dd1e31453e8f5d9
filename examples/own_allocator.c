// An engine's own allocator, reported in five lines. It works the same on Windows and under `neap record`.
//
//     ./own_allocator
//     neap report own_allocator.neap --allocator nodes
#include <neap/trace.h>

#include <stdio.h>

// ---- The engine's free list, as it was but for two lines ----

typedef struct node {
    struct node *next;
    float cost;
} node;

static node nodes[1024], *free_nodes;
static size_t nodes_used;

static node *node_alloc(void) {
    node *taken = free_nodes ? free_nodes : &nodes[nodes_used++];
    free_nodes = taken->next;
    neap_trace_alloc("nodes", taken, sizeof *taken); // 1
    return taken;
}

static void node_free(node *given) {
    neap_trace_free("nodes", given); // 2
    given->next = free_nodes;
    free_nodes = given;
}

// ---- The game ----

static node *find_path(int steps) {
    node *path = NULL;
    for (int step = 0; step < steps; step++) {
        node *next = node_alloc();
        *next = (node){path, (float)step};
        path = next;
    }
    return path;
}

static int walk(node *path) {
    int steps = 0;
    for (node *next; path; path = next, steps++) {
        next = path->next;
        node_free(path);
    }
    return steps;
}

int main(void) {
    if (neap_trace_start("own_allocator.neap") != NEAP_OK) // 3
        printf("playing without a trace: %s\n", neap_trace_error());

    int steps = 0;
    for (int frame = 0; frame < 120; frame++) {
        steps += walk(find_path(frame == 90 ? 500 : 20));
        neap_trace_end_frame(); // 4
    }

    neap_trace_stop(); // 5
    printf("walked %d steps\n", steps);
    return steps == 119 * 20 + 500 ? 0 : 1;
}
