// Built twice, with the same code under two names, so that the second may be loaded at the first's addresses.
void PLUGIN(void (*allocate)(void));
void enter(void (*allocate)(void));

void PLUGIN(void (*allocate)(void)) {
    allocate();
}

void enter(void (*allocate)(void)) {
    PLUGIN(allocate);
}
