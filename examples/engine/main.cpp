// A small engine on neap, which docs/engine.md walks through. It plays, saves, plays on, and then replays
// from the save, through a reload and a rollback. Both runs must end in the same world.
//
// Usage: engine [KIB_FOR_PHYSICS]. The default is too little, to show the fallback at work.
#include "engine.hpp"
#include "saves.hpp"

#include <cinttypes>

static void play(engine &game, unsigned ticks, float wind) {
    for (unsigned i = 0; i < ticks; i++)
        game.play_frame(wind);
}

static uint64_t checksum(engine &game) {
    bytes saved = save(game.now, game.root.as_parent());
    return neap_hash_bytes(saved.data(), saved.size());
}

static int fail(const char *why) {
    std::fprintf(stderr, "%s\n", why);
    return EXIT_FAILURE;
}

int main(int argc, char **argv) {
    char *unit = nullptr;
    engine game(KIB * (argc > 1 ? std::strtoul(argv[1], &unit, 10) : 256));
    if (!game.root)
        return fail("The system has no memory for the root budget.");
    if (!game.simulation.memory || (unit && *unit != '\0'))
        return fail("Give the budget for physics as a number of KiB, such as 1024.");
    if (!game.reload_game(GAME_LIBRARY))
        return fail("Cannot load " GAME_LIBRARY);

    play(game, 60, 0);
    bytes saved = save(game.snapshot, game.root.as_parent());
    play(game, 70, 0);
    uint64_t played = checksum(game);

    if (!game.reload_game(GAME_LIBRARY))
        return fail("Cannot reload " GAME_LIBRARY);
    if (!load(game.snapshot, saved, game.root.as_parent()))
        return fail("The save is damaged.");
    game.roll_back();
    play(game, 30, 0);
    play(game, 10, 0.5F); // a guess at another player's input, which turns out wrong
    game.roll_back();
    play(game, 40, 0);
    uint64_t replayed = checksum(game);

    game.budgets.print(stdout);
    std::printf("\n%u balls after %u ticks. Checksum %016" PRIx64 " as played, %016" PRIx64 " as replayed.\n",
                game.now.bodies.count(), game.now.tick, played, replayed);
    return played == replayed && game.budgets.total().failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
